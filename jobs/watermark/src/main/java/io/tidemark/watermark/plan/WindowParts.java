package io.tidemark.watermark.plan;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.syntax.StreamStatement;
import io.tidemark.common.syntax.WindowColumns;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.types.logical.RowType;

/** Refuses what has a meaning only in a stream with a window. */
final class WindowParts {
    private static final Set<String> AGGREGATES =
            Set.of(
                    ("APERCENTILE AVG COUNT DELTA ELAPSED FIRST HYPERLOGLOG INCREASE IRATE LAST"
                         + " LAST_ROW MAX MIN MODE PERCENTILE SPREAD STDDEV STDDEV_POP STDDEV_SAMP"
                         + " SUM TWA VAR_POP VAR_SAMP")
                            .split(" "));
    private static final String ADD_ONE = "End the statement with one, such as INTERVAL(1m), or ";

    private WindowParts() {}

    static void refuseIn(StreamStatement stream, RowType columns) {
        for (StreamStatement.SelectItem item : stream.items()) {
            refuseIn(
                    item.expression(),
                    columns,
                    "an aggregate needs a window. " + ADD_ONE + "select the rows' own values.");
        }
        refuseIn(
                stream.where(),
                columns,
                "an aggregate cannot stand in WHERE. Select it in a stream with a window, and use"
                        + " its result in a query after that.");
        if (!stream.having().isEmpty()) {
            throw stream.having()
                    .get(0)
                    .error("HAVING filters windows. " + ADD_ONE + "filter the rows with WHERE.");
        }
        if (!stream.partitionBy().isEmpty()) {
            Token first = stream.partitionBy().get(0).get(0);
            throw first.error(
                    "PARTITION BY needs a window. "
                            + ADD_ONE
                            + "remove the clause to put all rows in time order.");
        }
    }

    private static void refuseIn(List<Token> tokens, RowType columns, String ofAggregate) {
        for (TokenCursor cursor = new TokenCursor(tokens); !cursor.atEnd(); cursor.next()) {
            Token token = cursor.peek();
            if (AGGREGATES.contains(token.upperCase()) && cursor.sees(token.value(), "(")) {
                throw token.error(ofAggregate);
            }
            if (WindowColumns.has(token) && columns.getFieldIndex(token.value()) < 0) {
                throw token.error(
                        token + " needs a window. " + ADD_ONE + "use the row's own time.");
            }
        }
    }
}
