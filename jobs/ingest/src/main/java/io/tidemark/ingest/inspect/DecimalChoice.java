package io.tidemark.ingest.inspect;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Declares the columns whose numbers may have more digits than a DECIMAL, so that the values which
 * exist are exact.
 */
final class DecimalChoice {
    /** The most digits before the point, and after it. NaN and infinity fail the condition. */
    private static final String DIGITS =
            "max(CASE WHEN %1$s - %1$s = 0 AND abs(%1$s) >= 1 THEN"
                + " char_length(concat(floor(abs(%1$s)))) END), max(CASE WHEN %1$s - %1$s = 0 THEN"
                + " char_length(trim(BOTH '0' FROM concat(mod(abs(%1$s), 1)))) - 1 END)";

    private record Digits(int whole, int fraction) {}

    private DecimalChoice() {}

    /** Reads the whole table once for each such column. */
    static List<SourceColumn> fit(
            List<SourceColumn> columns,
            CaptureDialect dialect,
            Connection connection,
            TableRef table,
            List<String> notes)
            throws SQLException {
        List<SourceColumn> fitted = new ArrayList<>();
        for (SourceColumn column : columns) {
            if (!column.unbounded()) {
                fitted.add(column);
                continue;
            }
            LogicalType stored = requireNonNull(column.type());
            String name = dialect.quote(column.name());
            boolean array = stored instanceof ArrayType;
            String query =
                    "SELECT %s FROM (SELECT %s AS n FROM %s) numbers"
                            .formatted(
                                    DIGITS.formatted("n"),
                                    array ? "unnest(" + name + ")" : name,
                                    dialect.sql(table));
            LogicalType number =
                    holding(
                            Sql.first(
                                            connection,
                                            query,
                                            row ->
                                                    new Digits(
                                                            row.getInt(1),
                                                            Math.max(row.getInt(2), 0)))
                                    .orElseThrow(),
                            LogicalTypeChecks.getScale(
                                    array ? stored.getChildren().get(0) : stored));
            LogicalType declared = array ? new ArrayType(number) : number;
            notes.add(
                    "column '%s' is %s, and is declared %s"
                                    .formatted(
                                            column.name(),
                                            column.sqlType(),
                                            declared.asSummaryString())
                            + (number instanceof DecimalType decimal
                                    ? ", which holds the numbers that it has now. A later one is rounded to %d decimal places, and is rejected if it has more than %d digits before the point. Declare it with STRING to keep every digit."
                                            .formatted(
                                                    decimal.getScale(),
                                                    decimal.getPrecision() - decimal.getScale())
                                    : ", since no DECIMAL holds all the numbers that it has."));
            fitted.add(column.declaredAs(declared));
        }
        return fitted;
    }

    private static LogicalType holding(Digits most, int usualScale) {
        int widestScale = DecimalType.MAX_PRECISION - most.whole();
        return most.fraction() > widestScale
                ? VarCharType.STRING_TYPE
                : new DecimalType(
                        DecimalType.MAX_PRECISION,
                        Math.max(most.fraction(), Math.min(usualScale, widestScale)));
    }
}
