package io.tidemark.ingest.cdc.mysql;

import io.debezium.spi.converter.CustomConverter;
import io.debezium.spi.converter.RelationalColumn;
import io.tidemark.ingest.mysql.MySqlColumns;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.Year;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.BitSet;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Gives times, years, bits and JSON as polling does. Debezium's own conversion moves the years
 * below 100, and puts a default in place of a zero date. Public since Debezium makes it by
 * reflection.
 */
public final class ExactValues implements CustomConverter<SchemaBuilder, RelationalColumn> {
    private static final Set<String> TYPES =
            Set.of("DATE", "TIME", "DATETIME", "TIMESTAMP", "YEAR", "BIT", "BOOLEAN", "BOOL");

    /** What the log's reader makes of the year 0000. */
    private static final int ZERO_YEAR = 1900;

    @Override
    public void configure(Properties properties) {}

    @Override
    public void converterFor(
            RelationalColumn column, ConverterRegistration<SchemaBuilder> registration) {
        String type = column.typeName().toUpperCase(Locale.ROOT);
        if (type.equals("JSON")) {
            registration.register(
                    SchemaBuilder.string().optional(),
                    value -> value instanceof byte[] stored ? BinlogJson.of(stored) : value);
        } else if (MySqlColumns.isGeometry(type)) {
            registration.register(SchemaBuilder.bytes().optional(), value -> value);
        } else if (TYPES.contains(type)) {
            registration.register(SchemaBuilder.string().optional(), ExactValues::text);
        }
    }

    private static @Nullable String text(@Nullable Object value) {
        if (value instanceof ZonedDateTime time) {
            // A TIMESTAMP begins a second after the epoch, which stands for its zero date.
            return time.toEpochSecond() == 0 ? "0000-00-00 00:00:00" : text(time.toLocalDateTime());
        } else if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);

        } else if (value instanceof Year year) {
            return String.valueOf(year.getValue() == ZERO_YEAR ? 0 : year.getValue());
        } else if (value instanceof BitSet bits) {
            return bits.isEmpty() ? "0" : Long.toUnsignedString(bits.toLongArray()[0]);
        } else if (value instanceof byte[] bits) {
            return new BigInteger(1, bits).toString();
        }
        return value == null ? null : value.toString();
    }
}
