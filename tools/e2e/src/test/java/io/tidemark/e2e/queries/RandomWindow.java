package io.tidemark.e2e.queries;

import java.util.List;
import java.util.Random;

/**
 * A window, and how PostgreSQL finds it.
 *
 * @param clause as {@code CREATE STREAM} has it, with {@code %s} for the time column
 * @param function as a table function, with {@code %s} for its table and its descriptor
 * @param starts a query that gives each row of {@code stepped} once for each of its windows, whose
 *     start is {@code ws}
 */
record RandomWindow(String clause, String function, String starts) {
    static RandomWindow draw(List<String> keys, Random random) {
        int minutes = RandomSource.pick(random, List.of(15, 30, 60, 90, 240));
        String step = "INTERVAL '%d' MINUTE(3)".formatted(minutes);
        String bin = "date_bin('%d min', t, '1970-01-01')".formatted(minutes);
        return switch (random.nextInt(4)) {
            case 0, 1 ->
                    new RandomWindow(
                            "INTERVAL(" + minutes + "m)",
                            "TUMBLE(%s, %s, " + step + ")",
                            "SELECT *, " + bin + " AS ws FROM stepped");
            case 2 ->
                    new RandomWindow(
                            "INTERVAL(%dm) SLIDING(%dm)".formatted(3 * minutes, minutes),
                            "HOP(%%s, %%s, %s, INTERVAL '%d' MINUTE(3))"
                                    .formatted(step, 3 * minutes),
                            "SELECT stepped.*, %s - n * interval '%d min' AS ws FROM stepped, generate_series(0, 2) n"
                                    .formatted(bin, minutes));
            default ->
                    new RandomWindow(
                            "SESSION(%s, " + minutes + "m)",
                            "SESSION(%s, %s, " + step + ")",
                            """
                            SELECT *, max(CASE WHEN opens THEN t END) OVER (%1$s ORDER BY t) AS ws
                            FROM (SELECT *, coalesce(t - lag(t) OVER (%1$s ORDER BY t) > '%2$d min', true) AS opens FROM stepped) marked
                            """
                                    .formatted(partition(keys), minutes));
        };
    }

    boolean isSession() {
        return clause.startsWith("SESSION");
    }

    static String partition(List<String> columns) {
        return columns.isEmpty() ? "" : "PARTITION BY " + String.join(", ", columns);
    }
}
