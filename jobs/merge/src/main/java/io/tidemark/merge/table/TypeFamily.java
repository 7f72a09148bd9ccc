package io.tidemark.merge.table;

import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;

/** The kinds of values that all databases tell apart. */
public enum TypeFamily {
    TEXT,
    NUMBER,
    BOOLEAN,
    TIME,
    BINARY,
    OTHER;

    /** Empty for a type that cannot be stored. */
    public static Optional<TypeFamily> of(LogicalType type) {
        return Optional.ofNullable(
                switch (type.getTypeRoot()) {
                    case CHAR, VARCHAR -> TEXT;
                    case TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE, DECIMAL -> NUMBER;
                    case BOOLEAN -> BOOLEAN;
                    case DATE,
                            TIME_WITHOUT_TIME_ZONE,
                            TIMESTAMP_WITHOUT_TIME_ZONE,
                            TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                            TIME;
                    case BINARY, VARBINARY -> BINARY;
                    case ARRAY, MAP, MULTISET, ROW -> OTHER;
                    default -> null;
                });
    }

    /** Whether any value of this kind could go into such a column. The database judges each. */
    boolean mayGoInto(TypeFamily column) {
        return this == column
                || this == TEXT
                || column == TEXT
                || column == OTHER
                || (this == BOOLEAN && column == NUMBER);
    }
}
