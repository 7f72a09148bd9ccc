package io.tidemark.ingest.table;

import io.tidemark.common.change.TableShape;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Whether a declared type can hold a column. A time may lose fractions of a second, and an exact
 * number may become a floating one. Text may be declared as anything, and is judged value by value.
 */
final class TypeFit {
    private TypeFit() {}

    static boolean holds(LogicalType declared, SourceColumn column) {
        LogicalType stored = column.type();
        if (stored == null || !column.unbounded()) {
            return stored != null && holds(declared, stored);
        }
        boolean array = stored.is(LogicalTypeRoot.ARRAY);
        return declared.is(LogicalTypeRoot.ARRAY) == array
                && (array ? declared.getChildren().get(0) : declared)
                        .isAnyOf(LogicalTypeFamily.NUMERIC, LogicalTypeFamily.CHARACTER_STRING);
    }

    private static boolean holds(LogicalType declared, LogicalType stored) {
        return switch (stored.getTypeRoot()) {
            case VARCHAR ->
                    declared.is(LogicalTypeFamily.PREDEFINED)
                            && !declared.is(LogicalTypeFamily.BINARY_STRING);
            case TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL -> holdsExact(declared, stored);
            case FLOAT -> declared.is(LogicalTypeFamily.APPROXIMATE_NUMERIC);
            case VARBINARY -> declared.is(LogicalTypeFamily.BINARY_STRING);
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    TableShape.isTimestamp(declared);
            case ARRAY ->
                    declared.is(LogicalTypeRoot.ARRAY)
                            && holds(declared.getChildren().get(0), stored.getChildren().get(0));
            default -> declared.is(stored.getTypeRoot());
        };
    }

    private static boolean holdsExact(LogicalType declared, LogicalType stored) {
        if (!declared.is(LogicalTypeFamily.EXACT_NUMERIC)) {
            return declared.isAnyOf(
                            LogicalTypeFamily.APPROXIMATE_NUMERIC,
                            LogicalTypeFamily.CHARACTER_STRING)
                    || (declared.is(LogicalTypeRoot.BOOLEAN) && stored.is(LogicalTypeRoot.TINYINT));
        }
        // An integer type holds only some of the numbers that have its most digits.
        int spare =
                declared.is(LogicalTypeFamily.INTEGER_NUMERIC) && stored.is(LogicalTypeRoot.DECIMAL)
                        ? 1
                        : 0;
        return wholeDigits(declared) - spare >= wholeDigits(stored)
                && LogicalTypeChecks.getScale(declared) >= LogicalTypeChecks.getScale(stored);
    }

    /**
     * Whether only its range is too wide. A value that does not fit is then rejected, and none is
     * rounded.
     */
    static boolean isOnlyWider(LogicalType declared, SourceColumn column) {
        LogicalType stored = column.type();
        return stored != null
                && stored.is(LogicalTypeFamily.EXACT_NUMERIC)
                && declared.is(LogicalTypeFamily.EXACT_NUMERIC)
                && LogicalTypeChecks.getScale(declared) >= LogicalTypeChecks.getScale(stored);
    }

    private static int wholeDigits(LogicalType number) {
        return LogicalTypeChecks.getPrecision(number) - LogicalTypeChecks.getScale(number);
    }

    /** Whether two values of the column may be read as one. */
    static boolean blurs(LogicalType declared, SourceColumn column) {
        LogicalType stored = column.type();
        return stored != null
                && TableShape.isTimestamp(stored)
                && LogicalTypeChecks.getPrecision(declared)
                        < LogicalTypeChecks.getPrecision(stored);
    }
}
