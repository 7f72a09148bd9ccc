package io.tidemark.ingest.cdc.postgres;

import io.debezium.spi.converter.CustomConverter;
import io.debezium.spi.converter.RelationalColumn;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Gives dates, timestamps and {@code numeric} as text, also in arrays. Debezium's own conversion of
 * times goes through JDBC's old classes, which depend on the JVM's zone and are Julian before 1582.
 * Public since Debezium makes it by reflection.
 */
public final class ExactText implements CustomConverter<SchemaBuilder, RelationalColumn> {
    private static final Map<String, Class<?>> CLASSES =
            Map.of(
                    "date",
                    LocalDate.class,
                    "timestamp",
                    LocalDateTime.class,
                    "timestamptz",
                    OffsetDateTime.class,
                    "numeric",
                    String.class);

    /** The driver and Debezium each put a time of their own in place of infinity. */
    private static final Pattern INFINITE =
            Pattern.compile("-\\d{5}|\\+\\d{8}|\\+294247-01-10T04:00:25");

    @Override
    public void configure(Properties properties) {}

    @Override
    public void converterFor(
            RelationalColumn column, ConverterRegistration<SchemaBuilder> registration) {
        String type = column.typeName();
        Class<?> element = type.startsWith("_") ? CLASSES.get(type.substring(1)) : null;
        if (CLASSES.containsKey(type)) {
            registration.register(SchemaBuilder.string().optional(), ExactText::text);
        } else if (element != null) {
            registration.register(
                    SchemaBuilder.array(Schema.OPTIONAL_STRING_SCHEMA).optional(),
                    value -> value == null ? null : texts(value, element));
        }
    }

    private static List<@Nullable String> texts(Object value, Class<?> element) {
        List<@Nullable String> texts = new ArrayList<>();
        if (!(value instanceof java.sql.Array array)) {
            // Debezium's placeholder for a large value, which it then takes from the old row.
            return texts;
        }
        try (ResultSet rows = array.getResultSet()) {
            // A row of a matrix stays text, and is rejected as no time.
            boolean matrix = rows.getMetaData().getColumnTypeName(2).startsWith("_");
            while (rows.next()) {
                texts.add(
                        matrix || element == String.class
                                ? rows.getString(2)
                                : text(rows.getObject(2, element)));
            }
            return texts;
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot read an array.", e);
        }
    }

    private static @Nullable String text(@Nullable Object value) {
        if (value == null) {
            return null;
        }
        String text = (value instanceof OffsetDateTime time ? time.toInstant() : value).toString();
        if (text.startsWith("0000")) {
            // The one year before Christ that has no sign.
            return "0001" + text.substring(4) + " BC";
        }
        return INFINITE.matcher(text).lookingAt()
                ? (text.startsWith("-") ? "-infinity" : "infinity")
                : text;
    }
}
