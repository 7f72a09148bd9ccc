package io.tidemark.window.plan;

import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.syntax.DurationParser;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Aggregate.Kind;
import io.tidemark.window.aggregate.NumberKind;
import io.tidemark.window.engine.Lookback;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate as it is written.
 *
 * @param argument null for {@code count(*)}
 * @param output the bare column that it gives, if it stands for one beside a selector
 */
record AggregateCall(
        Token name,
        Kind kind,
        @Nullable SourceExpression argument,
        double parameter,
        @Nullable SourceExpression filter,
        @Nullable SourceExpression output) {
    private static final Map<String, Kind> SYNONYMS =
            Map.of(
                    "HYPERLOGLOG",
                    Kind.COUNT_DISTINCT,
                    "STDDEV",
                    Kind.STDDEV_POP,
                    "APERCENTILE",
                    Kind.PERCENTILE,
                    "ELAPSED",
                    Kind.SPREAD,
                    "DELTA",
                    Kind.SUM,
                    "INCREASE",
                    Kind.SUM);

    /** The aggregate whose call starts at the cursor, if any. */
    static Optional<Kind> kindAt(TokenCursor cursor) {
        Token name = cursor.peek();
        if (name.kind() != Token.Kind.WORD || !cursor.sees(name.value(), "(")) {
            return Optional.empty();
        }
        return Arrays.stream(Kind.values())
                .filter(kind -> kind != Kind.COUNT_DISTINCT && name.is(kind.name()))
                .findFirst()
                .or(() -> Optional.ofNullable(SYNONYMS.get(name.upperCase())));
    }

    static void refuseIn(List<Token> tokens, String place) {
        for (TokenCursor cursor = new TokenCursor(tokens); !cursor.atEnd(); cursor.next()) {
            if (kindAt(cursor).isPresent()) {
                throw cursor.error(
                        "an aggregate cannot stand in %s. Select it, and use its result in a query after the stream."
                                .formatted(place));
            }
        }
    }

    static AggregateCall read(
            TokenCursor cursor, Kind kind, Function<List<Token>, SourceExpression> expressions) {
        Token name = cursor.next();
        cursor.expect("(");
        if (cursor.sees("DISTINCT") && kind != Kind.COUNT) {
            throw cursor.error(
                    "only count takes DISTINCT. Remove it, or drop the repeats in a view.");
        }
        boolean distinct = cursor.accept("DISTINCT");
        List<Token> argument = cursor.until(at -> at.sees(")") || at.sees(","));
        boolean star = argument.size() == 1 && argument.get(0).is("*");
        double parameter = readParameter(cursor, name, kind);
        if (star && kind != Kind.COUNT) {
            throw name.error(
                    "%s(*) would give one column for each of the table's. Name each, as in %1$s(voltage), %1$s(current)."
                            .formatted(name.value()));
        }
        if (argument.isEmpty() || !cursor.accept(")") || (star && distinct)) {
            throw name.error(
                    "%s takes one column or expression, as in %1$s(voltage)."
                            .formatted(name.value()));
        }
        refuseIn(argument, "another aggregate");
        SourceExpression filter =
                cursor.accept("FILTER") ? expressions.apply(readFilter(cursor)) : null;
        if (cursor.sees("OVER")) {
            throw cursor.error(
                    "a stream's aggregates work on its window. Put OVER in a query after"
                            + " the stream.");
        }
        return new AggregateCall(
                name,
                distinct ? Kind.COUNT_DISTINCT : kind,
                star ? null : expressions.apply(argument),
                parameter,
                filter,
                null);
    }

    private static double readParameter(TokenCursor cursor, Token name, Kind kind) {
        if (name.is("ELAPSED") && cursor.accept(",")) {
            Token unit = cursor.peek();
            long unitMs = DurationParser.readMs(cursor);
            if (unitMs == 0) {
                throw unit.error("the unit must be above zero. Write, say, elapsed(ts, 1s).");
            }
            return (double) unitMs;
        }
        if (kind != Kind.PERCENTILE) {
            return 1;
        }
        if (!cursor.accept(",")
                || cursor.peek().kind() != Token.Kind.NUMBER
                || Double.parseDouble(cursor.peek().value()) > 100) {
            throw cursor.error(
                    "%s takes a value and a number from 0 to 100, as in %1$s(voltage, 95)."
                            .formatted(name.value()));
        }
        double percent = Double.parseDouble(cursor.next().value());
        if (name.is("APERCENTILE") && cursor.accept(",")) {
            // TDengine's choice of estimator. Ours is exact.
            cursor.expect(Token.Kind.STRING, "'default' or 't-digest'");
        }
        return percent;
    }

    private static List<Token> readFilter(TokenCursor cursor) {
        cursor.expect("(");
        cursor.expect("WHERE");
        List<Token> condition = cursor.expression(at -> at.sees(")"));
        cursor.expect(")");
        refuseIn(condition, "FILTER");
        return condition;
    }

    /** The value that a column has in the row that this selector picks. */
    AggregateCall giving(SourceExpression column) {
        return new AggregateCall(name, kind, argument, parameter, filter, column);
    }

    String text() {
        return (output == null ? "" : output.text() + " AT ")
                + (isOverSteps() ? name.upperCase() : kind)
                + "("
                + (argument == null ? "*" : argument.text())
                + (parameter == 1 ? "" : ", " + parameter)
                + ")"
                + (filter == null ? "" : " FILTER (" + filter.text() + ")");
    }

    Stream<SourceExpression> inputs() {
        return Stream.of(argument, filter, output).filter(Objects::nonNull);
    }

    /** Whether it sums the rows' steps, and not their values. */
    boolean isOverSteps() {
        return name.is("DELTA") || name.is("INCREASE");
    }

    Lookback step(EntryColumns entry) {
        return new Lookback(
                name.is("DELTA") ? Lookback.Kind.STEP : Lookback.Kind.RISE,
                entry.argumentOf(argument));
    }

    /**
     * Binds the call to the places of its inputs in an entry, and checks their types.
     *
     * @param steps what follows the inputs in an entry
     */
    Aggregate bind(EntryColumns entry, List<Lookback> steps, String stream) {
        checkArgument(entry.typeOf(argument));
        Aggregate.Argument own = entry.argumentOf(argument);
        int column = isOverSteps() ? entry.count() + steps.indexOf(step(entry)) : own.column();
        return new Aggregate(
                kind,
                new Aggregate.Argument(column, own.numbers(), own.scale()),
                output == null ? column : entry.columnOf(output),
                filter == null ? Aggregate.NO_FILTER : entry.conditionOf(filter),
                parameter,
                name.position() + ": " + name.value() + " in stream '" + stream + "'");
    }

    private void checkArgument(LogicalType type) {
        NumberKind numbers = numbersOf(type);
        if (name.is("ELAPSED") && numbers != NumberKind.TIME) {
            throw name.error(
                    "%s takes a timestamp, but its argument is %s. Use spread for numbers."
                            .formatted(name.value(), type.asSummaryString()));
        }
        boolean anyType = kind.selects() || kind == Kind.COUNT || kind == Kind.COUNT_DISTINCT;
        if (!anyType
                && (numbers == NumberKind.NONE
                        || (numbers == NumberKind.TIME && kind != Kind.SPREAD))) {
            throw name.error(
                    "%s takes a number, but its argument is %s. Add a CAST."
                            .formatted(name.value(), type.asSummaryString()));
        }
        if ((kind == Kind.MIN || kind == Kind.MAX || kind.needsValues())
                && !RowCodec.isOrdered(type)) {
            throw name.error(
                    "%s cannot compare values of type %s. Use first or last, or one of its fields."
                            .formatted(name.value(), type.asSummaryString()));
        }
    }

    LogicalType resultType(EntryColumns entry) {
        LogicalType type = entry.typeOf(output != null ? output : argument);
        if (kind.selects()) {
            return type;
        }
        if ((kind == Kind.SUM || kind == Kind.AVG) && type instanceof DecimalType decimal) {
            return new DecimalType(
                    Aggregate.DECIMAL_PRECISION,
                    kind == Kind.SUM
                            ? decimal.getScale()
                            : Aggregate.averageScale(decimal.getScale()));
        }
        boolean whole =
                kind == Kind.COUNT
                        || kind == Kind.COUNT_DISTINCT
                        || (kind == Kind.SUM && numbersOf(type) == NumberKind.INTEGER);
        return whole ? new BigIntType() : new DoubleType();
    }

    static NumberKind numbersOf(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case TINYINT, SMALLINT, INTEGER, BIGINT -> NumberKind.INTEGER;
            case DECIMAL -> NumberKind.DECIMAL;
            case FLOAT, DOUBLE -> NumberKind.FLOATING;
            default -> TableShape.isTimestamp(type) ? NumberKind.TIME : NumberKind.NONE;
        };
    }
}
