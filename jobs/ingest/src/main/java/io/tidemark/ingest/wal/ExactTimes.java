package io.tidemark.ingest.wal;

import io.debezium.spi.converter.CustomConverter;
import io.debezium.spi.converter.RelationalColumn;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Properties;
import java.util.TimeZone;
import org.apache.kafka.connect.data.SchemaBuilder;

/**
 * Gives dates and timestamps as text. The snapshot reads them as JDBC's old classes, whose calendar
 * is Julian before 1582, and Debezium's own conversion would then be days off. Public since
 * Debezium makes it by reflection.
 */
public final class ExactTimes implements CustomConverter<SchemaBuilder, RelationalColumn> {
    @Override
    public void configure(Properties properties) {}

    @Override
    public void converterFor(
            RelationalColumn column, ConverterRegistration<SchemaBuilder> registration) {
        if (column.typeName().matches("date|timestamp|timestamptz")) {
            TimeZone driversZone =
                    column.typeName().equals("timestamptz")
                            ? TimeZone.getTimeZone(ZoneOffset.UTC)
                            : TimeZone.getDefault();
            registration.register(
                    SchemaBuilder.string().optional(),
                    value -> value == null ? null : text(value, driversZone));
        }
    }

    private static String text(Object value, TimeZone zone) {
        if (value instanceof java.sql.Timestamp time) {
            return fields(time, zone).withNano(time.getNanos()).toString();
        } else if (value instanceof java.sql.Date date) {
            return fields(date, zone).toLocalDate().toString();
        }
        return value.toString();
    }

    private static LocalDateTime fields(java.util.Date time, TimeZone zone) {
        Calendar hybrid = new GregorianCalendar(zone);
        hybrid.setTime(time);
        return LocalDateTime.of(
                hybrid.get(Calendar.ERA) == GregorianCalendar.BC
                        ? -hybrid.get(Calendar.YEAR)
                        : hybrid.get(Calendar.YEAR),
                hybrid.get(Calendar.MONTH) + 1,
                hybrid.get(Calendar.DAY_OF_MONTH),
                hybrid.get(Calendar.HOUR_OF_DAY),
                hybrid.get(Calendar.MINUTE),
                hybrid.get(Calendar.SECOND));
    }
}
