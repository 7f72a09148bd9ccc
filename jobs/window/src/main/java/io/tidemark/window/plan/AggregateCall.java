package io.tidemark.window.plan;

import io.tidemark.common.change.RowCodec;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Aggregate.Kind;
import io.tidemark.window.aggregate.Aggregate.Numbers;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate as it is written.
 *
 * @param argument null for {@code count(*)}
 */
record AggregateCall(Token name, Kind kind, @Nullable Expression argument) {
    private static final Set<String> NOT_BUILT =
            Set.of(
                    "HYPERLOGLOG",
                    "SPREAD",
                    "STDDEV",
                    "STDDEV_POP",
                    "STDDEV_SAMP",
                    "VAR_POP",
                    "VAR_SAMP",
                    "PERCENTILE",
                    "APERCENTILE",
                    "TWA",
                    "IRATE",
                    "ELAPSED",
                    "MODE");

    /** The aggregate whose call starts at the cursor, if any. */
    static Optional<Kind> kindAt(TokenCursor cursor) {
        Token name = cursor.peek();
        if (name.kind() != Token.Kind.WORD || !cursor.sees(name.value(), "(")) {
            return Optional.empty();
        }
        if (NOT_BUILT.contains(name.upperCase())) {
            throw name.error(
                    name.value()
                            + " is not supported in this version. Use count, sum, avg, min, max,"
                            + " first, last or last_row.");
        }
        return Arrays.stream(Kind.values()).filter(kind -> name.is(kind.name())).findFirst();
    }

    static void refuseIn(List<Token> tokens, String place) {
        for (TokenCursor cursor = new TokenCursor(tokens); !cursor.atEnd(); cursor.next()) {
            if (kindAt(cursor).isPresent()) {
                throw cursor.peek()
                        .error(
                                "an aggregate cannot stand in "
                                        + place
                                        + ". Select it, and use its result in a query after the"
                                        + " stream.");
            }
        }
    }

    static AggregateCall read(
            TokenCursor cursor, Kind kind, Function<List<Token>, Expression> expressions) {
        Token name = cursor.next();
        cursor.expect("(");
        if (cursor.sees("DISTINCT")) {
            throw cursor.peek()
                    .error(
                            "DISTINCT is not supported in this version. Count with a GROUP BY query"
                                    + " instead.");
        }
        List<Token> argument = cursor.until(at -> at.sees(")") || at.sees(","));
        boolean star = argument.size() == 1 && argument.get(0).is("*");
        if (argument.isEmpty() || !cursor.accept(")") || (star && kind != Kind.COUNT)) {
            throw name.error(
                    name.value()
                            + " takes one column or expression, as in "
                            + name.value()
                            + "(voltage).");
        }
        if (cursor.sees("FILTER") || cursor.sees("OVER")) {
            throw cursor.peek()
                    .error(
                            cursor.peek().upperCase()
                                    + " is not supported in a stream in this version. Put a"
                                    + " condition inside: sum(CASE WHEN ... THEN x END).");
        }
        refuseIn(argument, "another aggregate");
        return new AggregateCall(name, kind, star ? null : expressions.apply(argument));
    }

    String text() {
        return kind + "(" + (argument == null ? "*" : argument.text()) + ")";
    }

    /** Binds the call to its argument's place in an entry, and checks the argument's type. */
    Aggregate bind(int column, LogicalType type, String stream) {
        Numbers numbers = numbersOf(type);
        if ((kind == Kind.SUM || kind == Kind.AVG) && numbers == Numbers.NONE) {
            throw name.error(
                    name.value()
                            + " takes a number, but its argument is "
                            + type.asSummaryString()
                            + ". Add a CAST.");
        }
        if ((kind == Kind.MIN || kind == Kind.MAX) && !RowCodec.isOrdered(type)) {
            throw name.error(
                    name.value()
                            + " cannot compare values of type "
                            + type.asSummaryString()
                            + ". Use first or last, or one of its fields.");
        }
        return new Aggregate(
                kind,
                column,
                numbers,
                type instanceof DecimalType decimal ? decimal.getScale() : 0,
                name.position() + ": " + name.value() + " in stream '" + stream + "'");
    }

    LogicalType resultType(LogicalType type) {
        return switch (kind) {
            case COUNT -> new BigIntType();
            case SUM, AVG -> {
                if (type instanceof DecimalType decimal) {
                    yield new DecimalType(
                            Aggregate.DECIMAL_PRECISION,
                            kind == Kind.SUM
                                    ? decimal.getScale()
                                    : Aggregate.averageScale(decimal.getScale()));
                }
                yield kind == Kind.SUM && numbersOf(type) == Numbers.INTEGER
                        ? new BigIntType()
                        : new DoubleType();
            }
            case MIN, MAX, FIRST, LAST, LAST_ROW -> type;
        };
    }

    private static Numbers numbersOf(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case TINYINT, SMALLINT, INTEGER, BIGINT -> Numbers.INTEGER;
            case DECIMAL -> Numbers.DECIMAL;
            case FLOAT, DOUBLE -> Numbers.FLOATING;
            default -> Numbers.NONE;
        };
    }
}
