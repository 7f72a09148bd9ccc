package io.tidemark.e2e.queries;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A random query over the {@link RandomShop}.
 *
 * @param statements ours, which keep the table {@code dw.NAME}
 * @param reference the same for PostgreSQL, with the same names for the columns
 * @param numbers those of the columns that may differ by rounding
 */
record RandomQuery(
        String name,
        String statements,
        String reference,
        List<String> exact,
        List<String> numbers) {
    static RandomQuery draw(String name, Random random) {
        return new QueryForms(name, random).draw();
    }

    /** The rows that only the target has, or only PostgreSQL's answer. */
    String difference() {
        String columns =
                Stream.concat(
                                exact.stream().map(column -> column + "::text"),
                                numbers.stream().map("round(%s::numeric, 4)"::formatted))
                        .collect(joining(", "));
        return """
        WITH got AS (SELECT %1$s FROM dw.%2$s), wanted AS (SELECT %1$s FROM (%3$s) reference)
        (SELECT 'extra', * FROM (TABLE got EXCEPT ALL TABLE wanted) extra LIMIT 5)
        UNION ALL (SELECT 'missing', * FROM (TABLE wanted EXCEPT ALL TABLE got) missing LIMIT 5)
        """
                .formatted(columns, name, reference);
    }
}
