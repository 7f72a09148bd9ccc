package io.tidemark.common.format;

import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * How values are written where JSON does not say: what the table's options state, and what the
 * writer of a message is known to do.
 *
 * @param zone of text without an offset in a {@code TIMESTAMP_LTZ}, if an option gives one
 * @param scriptZone stands in for the zone of Canal's host
 */
public record ValueNotation(
        DateOrder dateOrder,
        TimestampUnit timestampUnit,
        DecimalEncoding decimalEncoding,
        DecimalSeparator decimalSeparator,
        @Nullable ZoneId zone,
        ZoneId scriptZone,
        Writer writer)
        implements Serializable {
    public static final String DATE_ORDER = "date-order";
    public static final String TIMESTAMP_UNIT = "timestamp-unit";
    public static final String DECIMAL_ENCODING = "decimal-encoding";
    public static final String DECIMAL_SEPARATOR = "decimal-separator";

    /** That of a table which sets no option. */
    public static final ValueNotation DEFAULT =
            new ValueNotation(
                    DateOrder.AUTO,
                    TimestampUnit.AUTO,
                    DecimalEncoding.AUTO,
                    DecimalSeparator.AUTO,
                    null,
                    ZoneOffset.UTC,
                    Writer.UNKNOWN);

    /** Which comes first in 6/1/2025. */
    public enum DateOrder {
        AUTO,
        DMY,
        MDY
    }

    /** What a number in a timestamp column counts. */
    public enum TimestampUnit {
        AUTO,
        PRECISION,
        S,
        MS,
        US,
        NS
    }

    /** What text in a decimal column holds. */
    public enum DecimalEncoding {
        AUTO,
        TEXT,
        BASE64
    }

    /**
     * Which of the two watermarks starts a number's fraction. The other one groups its thousands.
     */
    public enum DecimalSeparator {
        AUTO,
        POINT,
        COMMA
    }

    /** Who wrote a row, as far as it shows. */
    public enum Writer {
        UNKNOWN,
        /** A bare row under a Kafka key, as Debezium flattens it and as anybody may write it. */
        PERHAPS_DEBEZIUM,
        DEBEZIUM,
        /** Its MySQL connector counts every time of day in microseconds. */
        DEBEZIUM_MYSQL,
        TIDEMARK,
        /** The row is in no message, and its table has none of the options. */
        DATABASE;

        public static Writer ofConnector(String connector) {
            return switch (connector) {
                case "tidemark" -> TIDEMARK;
                case "mysql", "mariadb" -> DEBEZIUM_MYSQL;
                default -> DEBEZIUM;
            };
        }

        boolean isDebezium() {
            return this == DEBEZIUM || this == DEBEZIUM_MYSQL;
        }

        public boolean isOurs() {
            return this == TIDEMARK || this == DATABASE;
        }
    }

    public ValueNotation writtenBy(Writer other) {
        return new ValueNotation(
                dateOrder,
                timestampUnit,
                decimalEncoding,
                decimalSeparator,
                zone,
                scriptZone,
                other);
    }

    /** The fault of a value that an option would explain. */
    MalformedException unclear(String cause, String remedy) {
        return new MalformedException(writer == Writer.DATABASE ? cause : cause + ". " + remedy);
    }
}
