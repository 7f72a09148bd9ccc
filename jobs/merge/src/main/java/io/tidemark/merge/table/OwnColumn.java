package io.tidemark.merge.table;

import java.util.List;
import java.util.Locale;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;

/** A column of a target that we fill, and the script does not. */
public enum OwnColumn {
    VALID_FROM,
    VALID_TO,
    /** The commit that set {@code valid_to}, by which a replay takes that back. */
    END_VERSION,
    OPERATION,
    /** Orders the stored changes of one row within a commit. */
    LOAD_SEQUENCE,
    EVENT_TIME,
    PROCESS_TIME,
    LOAD_TIME,
    LOAD_VERSION,

    DELETED_AT;

    static final List<OwnColumn> AUDIT = List.of(EVENT_TIME, PROCESS_TIME, LOAD_TIME, LOAD_VERSION);

    public String columnName() {
        return name().toLowerCase(Locale.ROOT);
    }

    public LogicalType type() {
        return switch (this) {
            case VALID_FROM, PROCESS_TIME, LOAD_TIME -> new LocalZonedTimestampType(false, 6);
            case VALID_TO, DELETED_AT -> new LocalZonedTimestampType(true, 6);
            case EVENT_TIME -> new TimestampType(true, 6);
            case END_VERSION -> new BigIntType(true);
            case LOAD_SEQUENCE, LOAD_VERSION -> new BigIntType(false);
            case OPERATION -> new VarCharType(false, 1);
        };
    }
}
