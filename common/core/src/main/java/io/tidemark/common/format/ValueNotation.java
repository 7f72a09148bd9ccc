package io.tidemark.common.format;

import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * How to read values that JSON leaves ambiguous, such as 6/1/2025 or "1,234": the table's options,
 * and which tool wrote the message.
 *
 * @param zone the table's {@code time-zone}, for text without an offset in a {@code TIMESTAMP_LTZ}
 * @param scriptZone the script's time zone, which Canal's timestamps have if {@code zone} is null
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

    /** The notation of a table that sets no option. */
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

    /** The character that starts a number's fraction. The other one groups thousands. */
    public enum DecimalSeparator {
        AUTO,
        POINT,
        COMMA
    }

    /** The tool that wrote a row, as far as the message reveals it. */
    public enum Writer {
        UNKNOWN,
        /** A bare row under a Kafka key, as Debezium flattens it and as anybody may write it. */
        PERHAPS_DEBEZIUM,
        DEBEZIUM,
        /** Its MySQL connector counts every time of day in microseconds. */
        DEBEZIUM_MYSQL,
        TIDEMARK,
        /** The row was read from a database by a capture table, which has none of the options. */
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

    /** Whether the table sets none of the options. */
    public boolean isDefault() {
        return dateOrder == DateOrder.AUTO
                && timestampUnit == TimestampUnit.AUTO
                && decimalEncoding == DecimalEncoding.AUTO
                && decimalSeparator == DecimalSeparator.AUTO
                && zone == null;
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

    /** The error for an ambiguous value. It names the option to set, if the table has options. */
    MalformedException unclear(String cause, String remedy) {
        return new MalformedException(writer == Writer.DATABASE ? cause : cause + ". " + remedy);
    }
}
