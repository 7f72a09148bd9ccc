package io.tidemark.window.plan;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.syntax.DurationParser;
import io.tidemark.common.syntax.StreamStatement;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.NumberKind;
import io.tidemark.window.engine.Lookback;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;

/** {@code diff}, {@code derivative} or {@code lag} in a stream without a window. */
record RowFunctionCall(Token name, Lookback.Kind kind, SourceExpression argument, long unitMs) {

    static boolean isAt(TokenCursor cursor) {
        return StreamStatement.ROW_FUNCTIONS.stream().anyMatch(name -> cursor.sees(name, "("));
    }

    static void refuseIn(List<Token> tokens, String place) {
        for (TokenCursor cursor = new TokenCursor(tokens); !cursor.atEnd(); cursor.next()) {
            if (isAt(cursor)) {
                throw cursor.error(
                        "%s cannot stand in %s. Select it, and filter by it with HAVING."
                                .formatted(cursor.peek().value(), place));
            }
        }
    }

    static RowFunctionCall read(
            TokenCursor cursor, Function<List<Token>, SourceExpression> expressions) {
        Token name = cursor.next();
        List<List<Token>> arguments = cursor.arguments();
        boolean isRate = name.is("DERIVATIVE");
        if (cursor.sees("OVER")) {
            throw cursor.error(
                    "the stream's PARTITION BY and its event time give the order. Remove OVER.");
        } else if (isRate
                ? arguments.size() != 3 || !Token.sql(arguments.get(2)).matches("[01]")
                : arguments.size() != 1) {
            throw name.error(
                    isRate
                            ? "derivative takes a value, a unit of time, and 1 or 0 for whether a"
                                    + " fall gives NULL, as in derivative(energy, 1h, 0)."
                            : "%s takes one column or expression, as in %1$s(energy)."
                                    .formatted(name.value()));
        }
        refuseIn(arguments.get(0), "another function of rows");
        SourceExpression argument = expressions.apply(arguments.get(0));
        if (!isRate) {
            return new RowFunctionCall(
                    name,
                    name.is("LAG") ? Lookback.Kind.LAST_KNOWN : Lookback.Kind.PREVIOUS,
                    argument,
                    0);
        }
        TokenCursor unit = new TokenCursor(arguments.get(1));
        long unitMs = DurationParser.readMs(unit);
        if (unitMs == 0 || !unit.atEnd()) {
            throw arguments
                    .get(1)
                    .get(0)
                    .error(
                            "the unit must be one time above zero. Write, say, derivative(energy,"
                                    + " 1h, 0).");
        }
        return new RowFunctionCall(
                name,
                Token.sql(arguments.get(2)).equals("1")
                        ? Lookback.Kind.RISING_RATE
                        : Lookback.Kind.RATE,
                argument,
                unitMs);
    }

    String text() {
        return "%s(%s, %s)".formatted(kind, argument.text(), unitMs);
    }

    Lookback bind(EntryColumns entry) {
        Aggregate.Argument bound = entry.argumentOf(argument);
        if (kind != Lookback.Kind.LAST_KNOWN
                && (bound.numbers() == NumberKind.NONE || bound.numbers() == NumberKind.TIME)) {
            throw name.error(
                    "%s takes a number, but its argument is %s. Add a CAST, or use lag."
                            .formatted(name.value(), entry.typeOf(argument).asSummaryString()));
        }
        return new Lookback(kind, bound, unitMs);
    }

    LogicalType lookbackType(EntryColumns entry) {
        return unitMs > 0 ? new DoubleType() : entry.typeOf(argument);
    }

    /** Its result, as SQL over the column of its argument and that of its lookback. */
    String sql(String own, String lookback, EntryColumns entry) {
        if (kind != Lookback.Kind.PREVIOUS) {
            return lookback;
        }
        String wide =
                switch (entry.argumentOf(argument).numbers()) {
                    case INTEGER -> "CAST(%s AS BIGINT)";
                    case FLOATING -> "CAST(%s AS DOUBLE)";
                    default -> "%s";
                };
        return "(" + wide.formatted(own) + " - " + lookback + ")";
    }
}
