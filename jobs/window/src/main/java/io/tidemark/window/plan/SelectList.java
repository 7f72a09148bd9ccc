package io.tidemark.window.plan;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.plan.StreamPlanner;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.syntax.StreamStatement;
import io.tidemark.window.aggregate.Aggregate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A stream's select list, rewritten over the window operator's rows: {@code max(v) - min(v)}
 * becomes {@code $a0 - $a1}, and the first partition key {@code $p0}. A missing window is put
 * first, and missing partition keys are appended.
 */
final class SelectList {
    static final String START = "_wstart";
    static final String END = "_wend";
    static final String DURATION = "_wduration";

    private static final Set<String> BOUNDS =
            Set.of("(", ")", ",", "AS", "CASE", "WHEN", "THEN", "ELSE", "END");

    /** These bind less tightly than any arithmetic. */
    private static final Set<String> CONDITION_WORDS =
            Set.of("=", "<", ">", "AND", "OR", "NOT", "IS", "IN", "LIKE", "SIMILAR", "BETWEEN");

    /** A column of the result. */
    record Item(String name, List<Token> tokens) {
        boolean is(String column) {
            return tokens.size() == 1 && tokens.get(0).value().equals(column);
        }
    }

    private final StreamStatement stream;
    private final RowType columns;
    private final List<Expression> partitionKeys;
    private final List<AggregateCall> aggregates = new ArrayList<>();
    private final List<Item> items = new ArrayList<>();
    private final List<Token> bareColumns = new ArrayList<>();

    SelectList(StreamStatement stream, RowType columns) {
        this.stream = stream;
        this.columns = columns;
        this.partitionKeys = stream.partitionBy().stream().map(this::expression).toList();
        for (StreamStatement.SelectItem item : stream.items()) {
            Token alias = item.alias();
            Token place = alias != null ? alias : item.expression().get(0);
            String name = alias != null ? alias.value() : Expression.columnName(item.expression());
            if (hasItemNamed(name)) {
                throw place.error("two columns are called '" + name + "'. Rename one with AS.");
            }
            items.add(new Item(name, rewrite(item.expression())));
        }
        if (items.stream().noneMatch(item -> item.is(START) || item.is(END))) {
            items.add(0, new Item(freeName(START), List.of(reference(START, stream.name()))));
        }
        for (int i = 0; i < partitionKeys.size(); i++) {
            if (positionsOf(partitionColumn(i)).isEmpty()) {
                List<Token> key = partitionKeys.get(i).tokens();
                items.add(
                        new Item(
                                freeName(Expression.columnName(key)),
                                List.of(reference(partitionColumn(i), key.get(0)))));
            }
        }
    }

    static String partitionColumn(int index) {
        return "$p" + index;
    }

    static String aggregateColumn(int index) {
        return "$a" + index;
    }

    List<Item> items() {
        return items;
    }

    List<Expression> partitionKeys() {
        return partitionKeys;
    }

    List<AggregateCall> aggregates() {
        return aggregates;
    }

    /** Source columns that are neither aggregated nor partition keys. */
    List<Token> bareColumns() {
        return bareColumns;
    }

    /** The window and each partition key, with the items that stand for them. */
    List<StreamPlanner.KeyPart> key() {
        List<StreamPlanner.KeyPart> parts = new ArrayList<>();
        for (int i = 0; i < partitionKeys.size(); i++) {
            parts.add(new StreamPlanner.KeyPart(positionsOf(partitionColumn(i)), false));
        }
        StreamStatement.Interval window = requireNonNull(stream.window());
        parts.add(
                new StreamPlanner.KeyPart(
                        positionsOf(START, END),
                        window.sizeMs() % 1000 == 0 && window.offsetMs() % 1000 == 0));
        return parts;
    }

    Expression expression(List<Token> tokens) {
        return Expression.of(tokens, stream, columns);
    }

    private List<Token> rewrite(List<Token> tokens) {
        if (tokens.get(tokens.size() - 1).is("*")) {
            throw tokens.get(tokens.size() - 1)
                    .error(
                            "a stream with a window cannot select *. List its aggregates and"
                                    + " partition keys.");
        }
        List<Token> rewritten = new ArrayList<>();
        TokenCursor cursor = new TokenCursor(tokens);
        while (!cursor.atEnd()) {
            Token token = cursor.peek();
            Optional<Aggregate.Kind> kind = AggregateCall.kindAt(cursor);
            Optional<String> column =
                    kind.isPresent()
                            ? Optional.of(
                                    columnOf(
                                            AggregateCall.read(
                                                    cursor, kind.get(), this::expression)))
                            : readPartitionKey(cursor, rewritten);
            rewritten.add(column.isPresent() ? reference(column.get(), token) : readOther(cursor));
        }
        return rewritten;
    }

    private String columnOf(AggregateCall call) {
        int key = call.argument() == null ? -1 : indexOfKey(call.argument());
        if (call.kind() == Aggregate.Kind.LAST_ROW && key >= 0) {
            return partitionColumn(key);
        }
        int index = aggregates.stream().map(AggregateCall::text).toList().indexOf(call.text());
        if (index < 0) {
            aggregates.add(call);
        }
        return aggregateColumn(index < 0 ? aggregates.size() - 1 : index);
    }

    /** Passes the longest run of tokens that is a partition key, and gives the key's column. */
    private Optional<String> readPartitionKey(TokenCursor cursor, List<Token> before) {
        List<Token> rest = cursor.copy().rest();
        for (int length = rest.size(); length > 0; length--) {
            int key = indexOfKey(expression(rest.subList(0, length)));
            if (key >= 0 && standsAlone(before, rest, length)) {
                rest.subList(0, length).forEach(passed -> cursor.next());
                return Optional.of(partitionColumn(key));
            }
        }
        return Optional.empty();
    }

    /** {@code a + b} is not a part of {@code a + b * 2}, but a name or a call binds tightest. */
    private static boolean standsAlone(List<Token> before, List<Token> rest, int length) {
        Token left = before.isEmpty() ? null : before.get(before.size() - 1);
        Token right = length < rest.size() ? rest.get(length) : null;
        if ((left != null && left.is(".")) || (right != null && right.is("("))) {
            return false;
        }
        List<Token> key = rest.subList(0, length);
        boolean name = length == 1 || (length == 3 && key.get(1).is("."));
        boolean call =
                length > 2
                        && key.get(1).is("(")
                        && new TokenCursor(key.subList(2, length)).until(at -> at.sees(")")).size()
                                == length - 3;
        boolean arithmetic =
                key.stream()
                        .noneMatch(
                                token ->
                                        CONDITION_WORDS.contains(token.upperCase())
                                                && token.kind() != Token.Kind.STRING);
        return name || call || (bounds(left, arithmetic) && bounds(right, arithmetic));
    }

    private static boolean bounds(@Nullable Token neighbour, boolean arithmetic) {
        return neighbour == null
                || BOUNDS.stream().anyMatch(neighbour::is)
                || (arithmetic && CONDITION_WORDS.stream().anyMatch(neighbour::is));
    }

    private Token readOther(TokenCursor cursor) {
        boolean isField = cursor.previous().is(".");
        Token token = cursor.next();
        if (token.is(START) || token.is(END) || token.is(DURATION)) {
            return reference(token.value().toLowerCase(Locale.ROOT), token);
        }
        if (token.isIdentifier()
                && token.value().equals(stream.fromAlias().value())
                && cursor.accept(".")
                && !cursor.atEnd()) {
            token = cursor.next();
        }
        if (token.isIdentifier()
                && !isField
                && !cursor.sees("(")
                && columns.getFieldIndex(token.value()) >= 0) {
            bareColumns.add(token);
        }
        return token;
    }

    private int indexOfKey(Expression expression) {
        return partitionKeys.stream().map(Expression::text).toList().indexOf(expression.text());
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

    private String freeName(String wanted) {
        return hasItemNamed(wanted) ? freeName(wanted + "_") : wanted;
    }

    private static Token reference(String column, Token place) {
        return new Token(Token.Kind.NAME, column, place.position(), true);
    }
}
