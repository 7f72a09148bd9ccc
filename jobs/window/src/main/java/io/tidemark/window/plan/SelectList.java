package io.tidemark.window.plan;

import static io.tidemark.common.syntax.WindowColumns.END;
import static io.tidemark.common.syntax.WindowColumns.SEQUENCE;
import static io.tidemark.common.syntax.WindowColumns.START;

import io.tidemark.common.plan.StreamContext;
import io.tidemark.common.plan.StreamPlanner;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.syntax.StreamStatement;
import io.tidemark.common.syntax.WindowColumns;
import io.tidemark.window.aggregate.Aggregate.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A stream's select list, rewritten over the engine's windows: {@code max(v) - min(v)} becomes
 * {@code $a0 - $a1}, and the first partition key {@code $p0}. The first {@code lag} becomes {@code
 * $l0}. A missing window is put first, and missing partition keys are appended.
 */
final class SelectList {

    /** A column of the result. */
    record Item(String name, List<Token> tokens) {
        boolean is(String column) {
            return tokens.size() == 1 && tokens.get(0).value().equals(column);
        }

        /**
         * Whether the partition and the window alone give it, so that an empty window has it too.
         */
        boolean isKnownWithoutRows() {
            List<String> names =
                    tokens.stream()
                            .filter(token -> token.kind() == Token.Kind.NAME)
                            .map(Token::value)
                            .toList();
            return names.stream().noneMatch(name -> name.startsWith("$a"))
                    && names.stream()
                            .anyMatch(n -> n.startsWith("$p") || WindowColumns.ALL.contains(n));
        }
    }

    private final StreamStatement stream;
    private final RowType columns;
    private final Windowing window;
    private final List<SourceExpression> partitionKeys;
    private final List<AggregateCall> selectors;
    private final List<AggregateCall> aggregates = new ArrayList<>();
    private final List<Item> items = new ArrayList<>();
    private final List<Token> bareColumns = new ArrayList<>();
    private final List<List<Token>> lags = new ArrayList<>();
    private final List<Token> having;
    private final int visibleColumns;
    private final StreamPlanner.@Nullable Sequence sequence;

    SelectList(StreamStatement stream, StreamContext input, Windowing window) {
        this.stream = stream;
        this.columns = input.columns();
        this.window = window;
        this.partitionKeys =
                stream.partitionBy().stream()
                        .map(SourceExpression::unwrapped)
                        .map(this::expression)
                        .toList();
        this.selectors = input.isStandardSql() ? List.of() : findSelectors();
        stream.items().forEach(this::addSelected);
        this.having =
                stream.having().isEmpty()
                        ? List.of()
                        : rewrite(stream.having(), List.copyOf(items));
        if (positionsOf(START, END).isEmpty()) {
            items.add(0, added(START, START));
        }
        for (int i = 0; i < partitionKeys.size(); i++) {
            if (positionsOf(partitionColumn(i)).isEmpty()) {
                String name = StreamStatement.SelectItem.nameOf(partitionKeys.get(i).tokens());
                items.add(added(name, partitionColumn(i)));
            }
        }
        boolean appendsSequence = window.sharesTimes() && positionsOf(SEQUENCE).isEmpty();
        if (appendsSequence) {
            items.add(added(SEQUENCE, SEQUENCE));
        }
        this.sequence =
                window.sharesTimes()
                        ? new StreamPlanner.Sequence(positionsOf(SEQUENCE).get(0), appendsSequence)
                        : null;
        this.visibleColumns = items.size();
        if (positionsOf(START).isEmpty()) {
            items.add(added(START, START));
        }
    }

    /** Whether an expression has a column of this kind, such as "$a". */
    static boolean mentions(List<Token> tokens, String prefix) {
        return tokens.stream()
                .anyMatch(token -> isReference(token) && token.value().startsWith(prefix));
    }

    /** Whether it names a column of the engine's windows, or a lag. */
    static boolean isReference(Token token) {
        return token.kind() == Token.Kind.NAME
                && (token.value().matches("\\$[pal]\\d+")
                        || WindowColumns.ALL.contains(token.value()));
    }

    static String partitionColumn(int index) {
        return "$p" + index;
    }

    static String aggregateColumn(int index) {
        return "$a" + index;
    }

    static String lagColumn(int index) {
        return "$l" + index;
    }

    /** Empty if there is none. */
    List<Token> having() {
        return having;
    }

    /** The distinct arguments of {@code lag}. */
    List<List<Token>> lags() {
        return lags;
    }

    String textOf(List<Token> tokens) {
        return expression(tokens).text();
    }

    /** The visible columns, and after them the start if it is not one of them. */
    List<Item> items() {
        return items;
    }

    int visibleColumns() {
        return visibleColumns;
    }

    List<Integer> startColumns() {
        return positionsOf(START);
    }

    StreamPlanner.@Nullable Sequence sequence() {
        return sequence;
    }

    List<SourceExpression> partitionKeys() {
        return partitionKeys;
    }

    List<AggregateCall> aggregates() {
        return aggregates;
    }

    /** Source columns that have no one value in a window. */
    List<Token> bareColumns() {
        return bareColumns;
    }

    /** Each partition key and the window, with the items that stand for them. */
    List<StreamPlanner.KeyPart> key() {
        List<StreamPlanner.KeyPart> parts = new ArrayList<>();
        for (int i = 0; i < partitionKeys.size(); i++) {
            parts.add(new StreamPlanner.KeyPart(positionsOf(partitionColumn(i)), false));
        }
        List<Integer> bounds =
                Stream.concat(positionsOf(START).stream(), positionsOf(END).stream())
                        .filter(column -> column < visibleColumns)
                        .toList();
        parts.add(new StreamPlanner.KeyPart(bounds, window.hasWholeSeconds()));
        return parts;
    }

    SourceExpression expression(List<Token> tokens) {
        return SourceExpression.of(tokens, stream, columns);
    }

    /**
     * The distinct calls that pick one row. One that stands for a key counts only if there is no
     * other.
     */
    private List<AggregateCall> findSelectors() {
        Map<String, AggregateCall> found = new LinkedHashMap<>();
        for (StreamStatement.SelectItem item : stream.items()) {
            for (TokenCursor cursor = new TokenCursor(item.expression()); !cursor.atEnd(); ) {
                AggregateCall call = readCall(cursor);
                if (call == null) {
                    cursor.next();
                } else if (call.kind().selects()) {
                    found.putIfAbsent(call.text(), call);
                }
            }
        }
        List<AggregateCall> ofValues =
                found.values().stream().filter(call -> keyThatIs(call) < 0).toList();
        return ofValues.isEmpty() ? List.copyOf(found.values()) : ofValues;
    }

    private void addSelected(StreamStatement.SelectItem item) {
        Token place = item.name();
        String name = place.value();
        if (hasItemNamed(name)) {
            throw place.error("two columns are called '" + name + "'. Rename one with AS.");
        }
        items.add(new Item(name, rewrite(item.expression(), List.of())));
    }

    /** The expression may name the {@code selected} items. */
    private List<Token> rewrite(List<Token> tokens, List<Item> selected) {
        Token last = tokens.get(tokens.size() - 1);
        if (last.is("*")) {
            throw last.error(
                    "a stream with a window cannot select *. List its aggregates and partition"
                            + " keys.");
        }
        List<Token> rewritten = new ArrayList<>();
        TokenCursor cursor = new TokenCursor(tokens);
        while (!cursor.atEnd()) {
            Token token = cursor.peek();
            AggregateCall call = readCall(cursor);
            String column =
                    call != null
                            ? columnOf(call)
                            : cursor.sees("LAG", "(")
                                    ? readLag(cursor, selected)
                                    : readConstant(cursor, rewritten);
            if (column != null) {
                rewritten.add(reference(column, token));
            } else {
                rewritten.addAll(
                        readAlias(cursor, selected).orElseGet(() -> List.of(readOther(cursor))));
            }
        }
        return rewritten;
    }

    private String readLag(TokenCursor cursor, List<Item> selected) {
        Token name = cursor.next();
        List<List<Token>> arguments = cursor.arguments();
        if (arguments.size() != 1
                || cursor.sees("OVER")
                || Token.occurIn(arguments.get(0), "LAG", "(")) {
            throw name.error(
                    "lag gives a value of the partition's previous window, and takes nothing else."
                            + " Write it as in sum(v) - lag(sum(v)).");
        }
        List<Token> argument = rewrite(arguments.get(0), selected);
        int index = lags.stream().map(this::textOf).toList().indexOf(textOf(argument));
        if (index < 0) {
            lags.add(argument);
        }
        return lagColumn(index < 0 ? lags.size() - 1 : index);
    }

    private static Optional<List<Token>> readAlias(TokenCursor cursor, List<Item> selected) {
        Token token = cursor.peek();
        boolean isName =
                token.isIdentifier()
                        && !cursor.previous().is(".")
                        && !cursor.sees(token.value(), "(");
        return selected.stream()
                .filter(item -> isName && item.name().equals(token.value()))
                .findFirst()
                .map(
                        item ->
                                Token.concat(
                                        cursor.next().generating("("),
                                        item.tokens(),
                                        token.generating(")")));
    }

    private @Nullable AggregateCall readCall(TokenCursor cursor) {
        return AggregateCall.kindAt(cursor)
                .map(kind -> AggregateCall.read(cursor, kind, this::expression))
                .orElse(null);
    }

    private String columnOf(AggregateCall call) {
        if (keyThatIs(call) >= 0) {
            return partitionColumn(keyThatIs(call));
        }
        int index = aggregates.stream().map(AggregateCall::text).toList().indexOf(call.text());
        if (index < 0) {
            aggregates.add(call);
        }
        return aggregateColumn(index < 0 ? aggregates.size() - 1 : index);
    }

    /** Which partition key a call stands for, as {@code last_row(key)} does; or else -1. */
    private int keyThatIs(AggregateCall call) {
        SourceExpression argument = call.argument();
        return call.kind() == Kind.LAST_ROW
                        && argument != null
                        && call.filter() == null
                        && call.output() == null
                ? SourceExpression.texts(partitionKeys).indexOf(argument.text())
                : -1;
    }

    /** Consumes the longest expression that is constant within a window, and returns its column. */
    private @Nullable String readConstant(TokenCursor cursor, List<Token> before) {
        List<SourceExpression> constants =
                Stream.concat(partitionKeys.stream(), Stream.ofNullable(window.state())).toList();
        List<String> texts = SourceExpression.texts(constants);
        List<Token> rest = cursor.copy().rest();
        // With its table's name, a column takes three tokens.
        int longest = constants.stream().mapToInt(c -> 3 * c.tokens().size()).max().orElse(0);
        for (int length = Math.min(longest, rest.size()); length > 0; length--) {
            int index = texts.indexOf(expression(rest.subList(0, length)).text());
            if (index >= 0 && Precedence.standsAlone(before, rest, length)) {
                rest.subList(0, length).forEach(passed -> cursor.next());
                if (index < partitionKeys.size()) {
                    return partitionColumn(index);
                }
                SourceExpression state = constants.get(index);
                return columnOf(new AggregateCall(rest.get(0), Kind.FIRST, state, 1, null, null));
            }
        }
        return null;
    }

    private Token readOther(TokenCursor cursor) {
        if (cursor.sees("DIFF", "(") || cursor.sees("DERIVATIVE", "(")) {
            throw cursor.error(
                    "%s gives a result for each row. Remove the window, or use delta(x), which sums a window's steps."
                            .formatted(cursor.peek().value()));
        }
        boolean isField = cursor.previous().is(".");
        Token token = cursor.next();
        if (WindowColumns.has(token)) {
            return reference(token.value().toLowerCase(Locale.ROOT), token);
        }
        if (token.isIdentifier()
                && token.value().equals(stream.fromAlias().value())
                && cursor.accept(".")
                && !cursor.atEnd()) {
            token = cursor.next();
        }
        if (isField || cursor.sees("(") || !SourceExpression.namesColumn(token, columns)) {
            return token;
        }
        if (selectors.size() == 1) {
            return reference(columnOf(selectors.get(0).giving(expression(List.of(token)))), token);
        }
        bareColumns.add(token);
        return token;
    }

    private List<Integer> positionsOf(String... names) {
        return IntStream.range(0, items.size())
                .filter(i -> Arrays.stream(names).anyMatch(items.get(i)::is))
                .boxed()
                .toList();
    }

    private boolean hasItemNamed(String name) {
        return items.stream().anyMatch(item -> item.name().equals(name));
    }

    private Item added(String name, String column) {
        return hasItemNamed(name)
                ? added(name + "_", column)
                : new Item(name, List.of(reference(column, stream.name())));
    }

    private static Token reference(String column, Token place) {
        return new Token(Token.Kind.NAME, column, place.position(), true);
    }
}
