package io.tidemark.ingest.wal;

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
 * Gives dates and timestamps as text, also in arrays. Debezium's own conversion goes through JDBC's
 * old classes, which depend on the JVM's zone and are Julian before 1582. Public since Debezium
 * makes it by reflection.
 */
public final class ExactTimes implements CustomConverter<SchemaBuilder, RelationalColumn> {
    private static final Map<String, Class<?>> CLASSES =
            Map.of(
                    "date",
                    LocalDate.class,
                    "timestamp",
                    LocalDateTime.class,
                    "timestamptz",
                    OffsetDateTime.class);

    /** The driver and Debezium each put a year beyond PostgreSQL's own in place of infinity. */
    private static final Pattern INFINITE = Pattern.compile("[+-]\\d{8}");

    @Override
    public void configure(Properties properties) {}

    @Override
    public void converterFor(
            RelationalColumn column, ConverterRegistration<SchemaBuilder> registration) {
        String type = column.typeName();
        Class<?> element = type.startsWith("_") ? CLASSES.get(type.substring(1)) : null;
        if (CLASSES.containsKey(type)) {
            registration.register(SchemaBuilder.string().optional(), ExactTimes::text);
        } else if (element != null) {
            registration.register(
                    SchemaBuilder.array(Schema.OPTIONAL_STRING_SCHEMA).optional(),
                    value -> value == null ? null : texts(value, element));
        }
    }

    private static List<@Nullable String> texts(Object value, Class<?> element) {
        List<@Nullable String> texts = new ArrayList<>();
        if (!(value instanceof java.sql.Array array)) {
            // A large value that the log leaves out.
            texts.add("__debezium_unavailable_value");
            return texts;
        }
        try (ResultSet rows = array.getResultSet()) {
            // A row of a matrix stays text, and is rejected as no time.
            boolean matrix = rows.getMetaData().getColumnTypeName(2).startsWith("_");
            while (rows.next()) {
                texts.add(matrix ? rows.getString(2) : text(rows.getObject(2, element)));
            }
            return texts;
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot read an array of times.", e);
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
