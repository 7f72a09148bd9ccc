package io.tidemark.e2e.queries;

import static io.tidemark.e2e.queries.RandomSource.pick;
import static io.tidemark.e2e.queries.RandomWindow.partition;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes one {@link RandomQuery}. PostgreSQL's form reads {@code picked}, which has the time {@code
 * t}, the keys {@code k0, ...} and the value {@code v} of each row.
 */
final class QueryForms {
    /** An expression of a select list in both dialects. */
    private record Item(String ours, String theirs) {}

    private final String name;
    private final Random random;
    private final Form form;
    private final RandomSource source;
    private final String time;
    private final String value;
    private final List<String> keys;

    private enum Form {
        STREAM,
        STREAM_OVER_VIEW,
        ROLL_UP,
        TABLE_FUNCTION,
        GROUP_BY,
        EACH_ROW
    }

    QueryForms(String name, Random random) {
        this.name = name;
        this.random = random;
        this.form = random.nextInt(5) == 0 ? Form.STREAM : pick(random, List.of(Form.values()));
        this.source =
                form == Form.EACH_ROW || form == Form.TABLE_FUNCTION
                        ? RandomSource.orders(random)
                        : RandomSource.draw(random);
        this.time =
                form == Form.EACH_ROW
                        ? "o.placed"
                        : pick(random, "o.placed", "o.placed", "o.paid_at");
        this.value = pick(random, source.values());
        this.keys = IntStream.range(0, source.keys().size()).mapToObj(i -> "k" + i).toList();
    }

    RandomQuery draw() {
        return switch (form) {
            case STREAM -> stream("", source.sql("shop"), source.keys(), time, value);
            case STREAM_OVER_VIEW -> stream(view(), " FROM " + name + "_rows", keys, "t", "v");
            case ROLL_UP -> rollUp();
            case TABLE_FUNCTION -> tableFunction();
            case GROUP_BY -> groupBy();
            case EACH_ROW -> eachRow();
        };
    }

    private String view() {
        return "CREATE VIEW %s_rows AS SELECT %s AS t, %s%s AS v, o.id%s;\n"
                .formatted(name, time, keyList(source.keys()), value, source.sql("shop"));
    }

    private RandomQuery stream(String before, String from, List<String> by, String ts, String v) {
        RandomWindow window = RandomWindow.draw(keys, random);
        List<Item> items = aggregates(v);
        // Behind a join or a view, rows of one time go by their values and not by their key.
        if (source.hasOrderIds()
                && (time.equals("o.paid_at") || (!source.isJoin() && before.isEmpty()))) {
            items.add(
                    pick(
                            random,
                            List.of(
                                    new Item("delta(" + v + ")", "sum(step)"),
                                    new Item(
                                            "increase(" + v + ")",
                                            "sum(CASE WHEN step < 0 THEN v ELSE step END)"))));
        }
        if (random.nextInt(3) == 0) {
            items.add(
                    new Item(
                            "sum(%1$s) - lag(sum(%1$s))".formatted(v),
                            "sum(v) - lag(sum(v)) OVER (" + partition(keys) + " ORDER BY ws)"));
        }
        boolean isDefault =
                window.isSession()
                        || !before.isEmpty()
                        || (time.equals("o.placed") && source.startsWithOrders());
        Item having = having(v);
        return result(
                before
                        + "CREATE STREAM %s_stream %s INTO dw.%1$s AS SELECT _wstart AS ws, %s%s%s %s %s%s%s;"
                                .formatted(
                                        name,
                                        pick(random, "", "TRIGGER AT_ONCE", "WATERMARK 1h"),
                                        keyList(by),
                                        list(items, Item::ours),
                                        from,
                                        partition(by),
                                        window.clause().formatted(ts),
                                        isDefault && random.nextBoolean() ? "" : " ON " + ts,
                                        having.ours),
                grouped(window.starts(), items, having),
                items.size());
    }

    /** Days from hours. */
    private RandomQuery rollUp() {
        return result(
                """
                CREATE STREAM %1$s_hours INTO %1$s_by_hour AS SELECT _wstart AS hr, %2$ssum(%3$s) AS total, count(*) AS n%4$s %5$s INTERVAL(1h) ON %6$s;
                CREATE STREAM %1$s_days INTO dw.%1$s AS SELECT _wstart AS ws, %7$ssum(total) AS a0, sum(n) AS a1 FROM %1$s_hours %8$s INTERVAL(1d)%9$s;\
                """
                        .formatted(
                                name,
                                keyList(source.keys()),
                                value,
                                source.sql("shop"),
                                partition(source.keys()),
                                time,
                                keyList(keys),
                                partition(keys),
                                pick(random, "", " ON hr")),
                grouped(
                        "SELECT *, date_trunc('day', t) AS ws FROM stepped",
                        List.of(new Item("", "sum(v)"), new Item("", "count(*)")),
                        new Item("", "")),
                2);
    }

    private RandomQuery tableFunction() {
        RandomWindow window = RandomWindow.draw(keys, random);
        List<Item> items = aggregates("v");
        Item having = having("v");
        String table =
                "TABLE "
                        + name
                        + "_rows"
                        + (window.isSession() && !keys.isEmpty()
                                ? " PARTITION BY (" + String.join(", ", keys) + ")"
                                : "");
        return result(
                view()
                        + "CREATE TABLE dw.%s AS SELECT window_start AS ws, %s%s FROM TABLE(%s) GROUP BY %swindow_start, window_end%s;"
                                .formatted(
                                        name,
                                        keyList(keys),
                                        list(items, Item::ours),
                                        window.function().formatted(table, "DESCRIPTOR(t)"),
                                        prefix(keys),
                                        having.ours),
                grouped(window.starts(), items, having),
                items.size());
    }

    /** The same text for both, but for the name of {@code time_bucket}. */
    private RandomQuery groupBy() {
        String unit = pick(random, "minute", "hour", "day", "week", "month", "year");
        int minutes = pick(random, List.of(20, 45, 90));
        Item bucket =
                random.nextBoolean()
                        ? new Item(
                                "date_trunc('%s', %s)".formatted(unit, time),
                                "date_trunc('%s', %s)".formatted(unit, time))
                        : new Item(
                                "time_bucket(INTERVAL '%d' MINUTE, %s)".formatted(minutes, time),
                                "date_bin('%d min', %s, '2000-01-03')".formatted(minutes, time));
        List<Item> items = aggregates(value);
        String groups = random.nextBoolean() ? "%1$s" : "1";
        String query =
                "SELECT %1$s AS ws, "
                        + keyList(source.keys())
                        + list(items, Item::ours)
                        + "%2$s GROUP BY "
                        + prefix(source.keys())
                        + groups
                        + having(value).ours;
        return result(
                "CREATE TABLE dw."
                        + name
                        + " AS "
                        + query.formatted(bucket.ours, source.sql("shop"))
                        + ";",
                query.formatted(bucket.theirs, source.sql("public")),
                items.size());
    }

    private RandomQuery eachRow() {
        List<String> by = keys.isEmpty() ? List.of("o.status") : source.keys();
        String known = "OVER (%s, v IS NULL ORDER BY t, id)".formatted(partition(List.of("k")));
        boolean falls = random.nextBoolean();
        return new RandomQuery(
                name,
                "CREATE STREAM %s_stream INTO dw.%1$s AS SELECT o.id, diff(%s) AS a0, derivative(%2$s, 1h, 0) AS a1, lag(%2$s) AS a2%s %s%s;"
                        .formatted(
                                name,
                                value,
                                source.sql("shop"),
                                partition(by),
                                falls ? " HAVING diff(" + value + ") < 0" : ""),
                """
                SELECT * FROM (SELECT id, v - lag(v) %1$s AS a0, (v - lag(v) %1$s) * 3600 / nullif(extract(epoch FROM t - lag(t) %1$s), 0) AS a1,
                  (array_agg(v) FILTER (WHERE v IS NOT NULL) OVER (PARTITION BY k ORDER BY t DESC, id DESC ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING))[1] AS a2
                FROM (SELECT o.id, o.placed AS t, ROW(%2$s)::text AS k, %3$s AS v%4$s) picked) stepped%5$s
                """
                        .formatted(
                                known,
                                String.join(", ", by),
                                value,
                                source.sql("public"),
                                falls ? " WHERE a0 < 0" : ""),
                List.of("id"),
                List.of("a0", "a1", "a2"));
    }

    private List<Item> aggregates(String v) {
        List<String> all =
                new ArrayList<>(
                        List.of(
                                "count(*)",
                                "count(%s)",
                                "count(DISTINCT %s)",
                                "sum(%s)",
                                "min(%s)",
                                "max(%1$s) - min(%1$s)",
                                "avg(%s)",
                                "sum(%1$s) FILTER (WHERE %1$s > 3)",
                                "stddev_samp(%s)"));
        Collections.shuffle(all, random);
        return all.stream()
                .limit(1 + random.nextInt(3))
                .map(call -> new Item(call.formatted(v), call.formatted("v")))
                .collect(toCollection(ArrayList::new));
    }

    private Item having(String v) {
        String having =
                pick(
                        random,
                        "",
                        "",
                        " HAVING count(*) > 1",
                        " HAVING sum(%s) > 20",
                        " HAVING min(%s) IS NULL OR count(*) < 3");
        return new Item(having.formatted(v), having.formatted("v"));
    }

    private String grouped(String starts, List<Item> items, Item having) {
        return """
        WITH picked AS (SELECT %1$s AS t, %2$s%3$s AS v, o.id%4$s),
        stepped AS (SELECT *, coalesce(v - lag(v) OVER (PARTITION BY %5$sv IS NULL ORDER BY t, id), v - v) AS step FROM picked WHERE t IS NOT NULL)
        SELECT ws, %5$s%6$s FROM (%7$s) windows GROUP BY %5$sws%8$s
        """
                .formatted(
                        time,
                        keyList(source.keys()),
                        value,
                        source.sql("public"),
                        prefix(keys),
                        list(items, Item::theirs),
                        starts,
                        having.theirs);
    }

    private RandomQuery result(String statements, String reference, int items) {
        return new RandomQuery(
                name,
                statements,
                reference,
                Stream.concat(Stream.of("ws"), keys.stream()).toList(),
                IntStream.range(0, items).mapToObj(i -> "a" + i).toList());
    }

    private static String keyList(List<String> expressions) {
        return IntStream.range(0, expressions.size())
                .mapToObj(i -> expressions.get(i) + " AS k" + i + ", ")
                .collect(joining());
    }

    private static String prefix(List<String> columns) {
        return columns.stream().map(column -> column + ", ").collect(joining());
    }

    private static String list(List<Item> items, Function<Item, String> dialect) {
        return IntStream.range(0, items.size())
                .mapToObj(i -> dialect.apply(items.get(i)) + " AS a" + i)
                .collect(joining(", "));
    }
}
