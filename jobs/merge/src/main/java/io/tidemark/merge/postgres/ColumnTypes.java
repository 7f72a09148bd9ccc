package io.tidemark.merge.postgres;

import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Flink's types in PostgreSQL. */
public final class ColumnTypes {
    private static final int MAX_TIME_PRECISION = 6;

    private ColumnTypes() {}

    /** The type of a column that we create; empty if there is none. */
    public static Optional<String> sql(LogicalType type) {
        return Optional.ofNullable(
                switch (type.getTypeRoot()) {
                    case BOOLEAN -> "boolean";
                    case TINYINT, SMALLINT -> "smallint";
                    case INTEGER -> "integer";
                    case BIGINT -> "bigint";
                    case FLOAT -> "real";
                    case DOUBLE -> "double precision";
                    case DECIMAL ->
                            "numeric("
                                    + LogicalTypeChecks.getPrecision(type)
                                    + ", "
                                    + LogicalTypeChecks.getScale(type)
                                    + ")";
                    case CHAR, VARCHAR -> "text";
                    case BINARY, VARBINARY -> "bytea";
                    case DATE -> "date";
                    case TIME_WITHOUT_TIME_ZONE -> "time";
                    case TIMESTAMP_WITHOUT_TIME_ZONE -> "timestamp(" + timePrecision(type) + ")";
                    case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                            "timestamptz(" + timePrecision(type) + ")";
                    case ARRAY, MAP, MULTISET, ROW -> "jsonb";
                    default -> null;
                });
    }

    private static int timePrecision(LogicalType type) {
        return Math.min(LogicalTypeChecks.getPrecision(type), MAX_TIME_PRECISION);
    }

    /** SQL that reads a staged text as a value of a column's type. */
    static String fromText(String text, LogicalType staged, String columnType) {
        return staged.is(LogicalTypeFamily.BINARY_STRING)
                ? "decode(" + text + ", 'base64')"
                : "CAST(" + text + " AS " + columnType + ")";
    }
}
