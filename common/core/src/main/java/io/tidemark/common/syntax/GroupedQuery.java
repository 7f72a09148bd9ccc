package io.tidemark.common.syntax;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One {@code SELECT} that groups by windows in the words of standard SQL: by the bounds of a table
 * function, or by one call of {@code date_trunc} or {@code time_bucket}.
 *
 * @param from with the table function's own table in its place
 * @param keys all that it groups by, with positions and aliases spelt out
 */
public record GroupedQuery(
        Token select,
        boolean distinct,
        List<StreamStatement.SelectItem> items,
        @Nullable WindowFunction function,
        FromClause from,
        List<Token> where,
        List<List<Token>> keys,
        List<Token> having,
        List<SortKey> order) {

    private static final Map<String, String> BOUNDS =
            Map.of(
                    "window_start",
                    WindowColumns.START,
                    "window_end",
                    WindowColumns.END,
                    "window_time",
                    "(_wend - INTERVAL '0.001' SECOND)");

    /**
     * What a stream calls these. Flink's PERCENTILE takes a fraction, so it must not pass for ours.
     */
    private static final Map<String, String> FUNCTIONS =
            Map.of(
                    "STDDEV",
                    "stddev_samp",
                    "VARIANCE",
                    "var_samp",
                    "FIRST_VALUE",
                    "first",
                    "LAST_VALUE",
                    "last",
                    "PERCENTILE",
                    "`percentile`");

    /** A call of {@code date_trunc} or {@code time_bucket} on a column. */
    public record Bucket(List<Token> call, TimeBucket periods, List<Token> column) {}

    /** Whether a query groups by the bounds of a table function that comes right after its FROM. */
    public static boolean groupsWindowFunction(List<Token> query) {
        TokenCursor cursor = new TokenCursor(query);
        cursor.until(StreamParser::endsSelectList);
        if (!cursor.accept("FROM") || !WindowFunction.isAt(cursor)) {
            return false;
        }
        cursor.until(at -> at.sees("GROUP", "BY"));
        return cursor.rest().stream().anyMatch(GroupedQuery::isBound);
    }

    /** The first arguments of a table function. */
    public record TimedTable(List<Token> table, Token time) {}

    /** For a query that {@link #groupsWindowFunction}, whatever else is wrong with it. */
    public static TimedTable inputOf(List<Token> query, UnaryOperator<List<Token>> tables) {
        TokenCursor cursor = new TokenCursor(query);
        cursor.until(StreamParser::endsSelectList);
        Token from = cursor.next();
        TimedTable input = WindowFunction.inputAt(cursor);
        List<Token> table = tables.apply(Token.concat(List.of(from), input.table()));
        return new TimedTable(table.subList(1, table.size()), input.time());
    }

    /** {@code tables} spells out what the names after FROM and JOIN stand for. */
    public static GroupedQuery parse(List<Token> query, UnaryOperator<List<Token>> tables) {
        GroupedQuery parsed = parse(query, tables, FromClause::read);
        for (List<Token> key : parsed.keys) {
            if (Stream.of("ROLLUP", "CUBE", "GROUPING").anyMatch(key.get(0)::is)) {
                throw key.get(0)
                        .error(
                                "a window over a table of Tidemark's groups in one way only. Write"
                                        + " a query for each grouping.");
            }
        }
        return parsed;
    }

    /** Takes any FROM and any groupings, so it cannot become a stream. */
    public static GroupedQuery parseForFlink(List<Token> query, UnaryOperator<List<Token>> tables) {
        return parse(
                query,
                tables,
                from ->
                        new FromClause(
                                List.of(),
                                from.expression(at -> at.sees("WHERE") || at.sees("GROUP", "BY"))));
    }

    private static GroupedQuery parse(
            List<Token> query,
            UnaryOperator<List<Token>> tables,
            Function<TokenCursor, FromClause> readFrom) {
        TokenCursor whole = new TokenCursor(KeywordColumns.quote(query));
        TokenCursor cursor = new TokenCursor(whole.until(at -> at.sees("ORDER", "BY")));
        Token select = cursor.next();
        cursor.hints();
        boolean distinct = !cursor.accept("ALL") && cursor.accept("DISTINCT");
        List<StreamStatement.SelectItem> items = StreamParser.selectList(cursor);
        cursor.expect("FROM");
        WindowFunction function = WindowFunction.isAt(cursor) ? WindowFunction.read(cursor) : null;
        List<Token> rest =
                Token.concat(
                        select.generating("FROM"),
                        function == null ? List.of() : function.table(),
                        cursor.rest());
        cursor = new TokenCursor(tables.apply(rest));
        cursor.next();
        FromClause from = readFrom.apply(cursor);
        List<Token> where = StreamParser.condition(cursor, "WHERE");
        cursor.expect("GROUP");
        cursor.expect("BY");
        List<List<Token>> keys =
                cursor.expressions(StreamParser::startsClause).stream()
                        .map(new Aliases(items)::inKey)
                        .toList();
        List<Token> having = StreamParser.condition(cursor, "HAVING");
        cursor.expectEnd();
        return new GroupedQuery(
                select, distinct, items, function, from, where, keys, having, SortKey.read(whole));
    }

    /** Empty unless exactly one key is such a call. */
    public Optional<Bucket> bucket() {
        List<Bucket> found = keys.stream().flatMap(key -> bucketOf(key).stream()).toList();
        return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
    }

    private static Optional<Bucket> bucketOf(List<Token> key) {
        boolean isCall =
                (key.size() == 6 || (key.size() == 8 && key.get(5).is(".")))
                        && (key.get(0).is(TimeBucket.DATE_TRUNC)
                                || key.get(0).is(TimeBucket.TIME_BUCKET))
                        && key.get(2).kind() == Token.Kind.STRING
                        && key.get(4).isIdentifier();
        return isCall
                ? TimeBucket.of(key.get(0).value(), key.get(2).value())
                        .map(periods -> new Bucket(key, periods, key.subList(4, key.size() - 1)))
                : Optional.empty();
    }

    /** Whether Flink would run it as a window aggregate, and not as a plain GROUP BY. */
    public boolean isWindowAggregate() {
        return !from.isJoin()
                && Stream.of("window_start", "window_end")
                        .allMatch(
                                bound ->
                                        keys.stream()
                                                .anyMatch(
                                                        key ->
                                                                key.get(key.size() - 1)
                                                                        .value()
                                                                        .equals(bound)));
    }

    /** The stream that computes a query by buckets. */
    public StreamStatement toStream(
            Token name, Bucket bucket, WindowClause window, boolean ofDates) {
        UnaryOperator<List<Token>> rewrite = tokens -> replace(tokens, bucket.call());
        return stream(
                name,
                StreamOptions.Trigger.AT_ONCE,
                rewrite,
                where,
                keys.stream().filter(key -> !key.equals(bucket.call())).toList(),
                window,
                new TimeChoice(bucket.column(), ofDates, true),
                having);
    }

    /**
     * The stream that computes a query over a table function, whose table has these {@code
     * columns}. Flink cuts instants by the wall clock.
     */
    public StreamStatement toStream(Token name, List<String> columns, boolean ofInstants) {
        WindowFunction called = requireNonNull(function);
        List<List<Token>> partitionBy =
                keys.stream().filter(key -> !isBound(key.get(key.size() - 1))).toList();
        if (called.window() instanceof WindowClause.Session
                && (from.isJoin() || !namesOf(partitionBy).equals(namesOf(called.partitionBy())))) {
            throw called.name()
                    .error(
                            "sessions must be grouped by their bounds and by their own PARTITION"
                                + " BY, with no join. Put the rest in a query around this one.");
        }
        List<Token> rows = new ArrayList<>();
        List<Token> windows = new ArrayList<>(having.isEmpty() ? List.of() : bracketed(having));
        for (List<Token> condition : conjunctsOf(where)) {
            boolean ofWindows = condition.stream().anyMatch(GroupedQuery::isBound);
            if (ofWindows) {
                refuseRowColumns(condition, columns, namesOf(partitionBy));
            }
            List<Token> kept = ofWindows ? windows : rows;
            kept.addAll(
                    Token.concat(
                            kept.isEmpty() ? List.of() : select.generating("AND"),
                            bracketed(condition)));
        }
        List<Token> time =
                Token.concat(
                        List.of(from.first().alias()),
                        select.generating("."),
                        List.of(called.time()));
        return stream(
                name,
                StreamOptions.Trigger.DEFAULT,
                GroupedQuery::withBounds,
                rows,
                partitionBy,
                called.window(),
                new TimeChoice(time, ofInstants, false),
                windows);
    }

    private static void refuseRowColumns(
            List<Token> condition, List<String> columns, Set<String> keys) {
        for (Token token : condition) {
            if (token.isIdentifier()
                    && !isBound(token)
                    && columns.contains(token.value())
                    && !keys.contains(token.value())) {
                throw token.error(
                        "a condition on a window's bounds keeps or drops the whole window, so it cannot also read column %s of its rows. Write it without the bounds, as with time_bucket."
                                .formatted(token));
            }
        }
    }

    /** The select list, with a name for each item. */
    public List<StreamStatement.SelectItem> namedItems() {
        List<StreamStatement.SelectItem> named = new ArrayList<>();
        items.forEach(
                item ->
                        named.add(
                                new StreamStatement.SelectItem(
                                        item.expression(), freeName(item, named))));
        return named;
    }

    public ResultOrder resultOrder() {
        return new ResultOrder(namedItems(), new Aliases(items), order);
    }

    /** Whether it groups by a call of {@code date_trunc} or {@code time_bucket}, of any shape. */
    public boolean groupsByTime() {
        return keys.stream()
                .anyMatch(
                        key ->
                                Token.occurIn(key, TimeBucket.DATE_TRUNC, "(")
                                        || Token.occurIn(key, TimeBucket.TIME_BUCKET, "("));
    }

    private StreamStatement stream(
            Token name,
            StreamOptions.Trigger trigger,
            UnaryOperator<List<Token>> rewrite,
            List<Token> rows,
            List<List<Token>> partitionBy,
            WindowClause window,
            TimeChoice time,
            List<Token> windows) {
        List<StreamStatement.SelectItem> selected =
                resultOrder().items().stream()
                        .map(
                                item ->
                                        new StreamStatement.SelectItem(
                                                withOwnFunctions(rewrite.apply(item.expression())),
                                                item.name()))
                        .toList();
        return new StreamStatement(
                select.position(),
                name,
                false,
                StreamOptions.of(trigger),
                WriteTarget.of(List.of(name)),
                selected,
                from,
                rows,
                partitionBy,
                window,
                time,
                withOwnFunctions(rewrite.apply(windows)));
    }

    /** As in PostgreSQL, a call without an alias is named after its function. */
    private static Token freeName(
            StreamStatement.SelectItem item, List<StreamStatement.SelectItem> earlier) {
        List<Token> tokens = item.expression();
        boolean isCall = item.alias() == null && tokens.size() > 2 && tokens.get(1).is("(");
        String stem = isCall ? tokens.get(0).value().toLowerCase(Locale.ROOT) : item.name().value();
        List<String> taken = earlier.stream().map(other -> other.name().value()).toList();
        String name = stem;
        for (int number = 2; item.alias() == null && taken.contains(name); number++) {
            name = stem + "_" + number;
        }
        return item.name().named(name);
    }

    private static Set<String> namesOf(List<List<Token>> columns) {
        return columns.stream().map(StreamStatement.SelectItem::nameOf).collect(toSet());
    }

    private static List<List<Token>> conjunctsOf(List<Token> condition) {
        if (condition.stream().noneMatch(GroupedQuery::isBound)
                || Stream.of("OR", "CASE").anyMatch(word -> hasOutsideBrackets(condition, word))) {
            return condition.isEmpty() ? List.of() : List.of(condition);
        }
        List<List<Token>> conjuncts = new ArrayList<>();
        for (TokenCursor cursor = new TokenCursor(condition);
                !cursor.atEnd();
                cursor.accept("AND")) {
            TokenCursor start = cursor.copy();
            if (hasOutsideBrackets(cursor.expression(at -> at.sees("AND")), "BETWEEN")
                    && cursor.accept("AND")) {
                cursor.expression(at -> at.sees("AND"));
            }
            conjuncts.add(cursor.since(start));
        }
        return conjuncts;
    }

    private static boolean hasOutsideBrackets(List<Token> tokens, String word) {
        return new TokenCursor(tokens).until(at -> at.sees(word)).size() < tokens.size();
    }

    private static List<Token> bracketed(List<Token> tokens) {
        return Token.concat(tokens.get(0).generating("("), tokens, tokens.get(0).generating(")"));
    }

    private static boolean isBound(Token token) {
        return token.isIdentifier() && BOUNDS.containsKey(token.value());
    }

    private static List<Token> withBounds(List<Token> tokens) {
        List<Token> rewritten = new ArrayList<>();
        for (int i = 0; i < tokens.size(); i++) {
            i +=
                    i + 2 < tokens.size() && tokens.get(i + 1).is(".") && isBound(tokens.get(i + 2))
                            ? 2
                            : 0;
            Token token = tokens.get(i);
            rewritten.addAll(
                    isBound(token)
                            ? token.generating(requireNonNull(BOUNDS.get(token.value())))
                            : List.of(token));
        }
        return rewritten;
    }

    private static List<Token> replace(List<Token> tokens, List<Token> call) {
        List<Token> rewritten = new ArrayList<>();
        for (int i = 0; i < tokens.size(); i++) {
            List<Token> next = tokens.subList(i, Math.min(i + call.size(), tokens.size()));
            boolean isCall =
                    bucketOf(next)
                            .filter(
                                    found ->
                                            spelling(found)
                                                    .equals(spelling(bucketOf(call).orElseThrow())))
                            .isPresent();
            rewritten.addAll(
                    isCall ? next.get(0).generating(WindowColumns.START) : next.subList(0, 1));
            i += isCall ? call.size() - 1 : 0;
        }
        return rewritten;
    }

    private static List<Object> spelling(Bucket bucket) {
        return List.of(bucket.periods(), bucket.column().stream().map(Token::value).toList());
    }

    private static List<Token> withOwnFunctions(List<Token> tokens) {
        List<Token> rewritten = new ArrayList<>();
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            String own =
                    token.kind() == Token.Kind.WORD
                                    && i + 1 < tokens.size()
                                    && tokens.get(i + 1).is("(")
                            ? FUNCTIONS.get(token.upperCase())
                            : null;
            rewritten.addAll(own == null ? List.of(token) : token.generating(own));
        }
        return rewritten;
    }
}
