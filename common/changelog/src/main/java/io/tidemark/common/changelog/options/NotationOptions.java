package io.tidemark.common.changelog.options;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.format.ValueNotation;
import io.tidemark.common.format.ValueNotation.DateOrder;
import io.tidemark.common.format.ValueNotation.DecimalEncoding;
import io.tidemark.common.format.ValueNotation.DecimalSeparator;
import io.tidemark.common.format.ValueNotation.TimestampUnit;
import io.tidemark.common.script.Token;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimeType;
import org.jspecify.annotations.Nullable;

/**
 * The options of a {@code changelog} table that say how its dates, times and numbers are written.
 */
public final class NotationOptions {
    public static final ConfigOption<DateOrder> DATE_ORDER =
            choice(ValueNotation.DATE_ORDER, DateOrder.AUTO)
                    .withDescription(
                            "Whether the day or the month comes first in"
                                    + " [`6/1/2025`](#dates-and-times-as-text). With `auto`, a date"
                                    + " that can mean two days stops the job.");
    public static final ConfigOption<TimestampUnit> TIMESTAMP_UNIT =
            choice(ValueNotation.TIMESTAMP_UNIT, TimestampUnit.AUTO)
                    .withDescription(
                            "What a [number in a timestamp column](#dates-and-times-as-numbers)"
                                + " counts, unless the message's schema block says so. `precision`"
                                + " takes the unit of each column's precision. So does `auto`,"
                                + " unless only another unit gives a plausible time.");
    public static final ConfigOption<DecimalEncoding> DECIMAL_ENCODING =
            choice(ValueNotation.DECIMAL_ENCODING, DecimalEncoding.AUTO)
                    .withDescription(
                            "How [decimals](#numbers-as-text) are written in messages without a"
                                + " schema block. With `auto`, text that may be base64 stops the"
                                + " job.");
    public static final ConfigOption<DecimalSeparator> DECIMAL_SEPARATOR =
            choice(ValueNotation.DECIMAL_SEPARATOR, DecimalSeparator.AUTO)
                    .withDescription(
                            "`point` reads `1,234.5`, and `comma` reads `1.234,5`. With `auto`, a"
                                    + " number such as `1,234` is rejected, unless a [CSV"
                                    + " file](#csv-files) shows which is meant.");
    public static final ConfigOption<String> TIME_ZONE =
            ConfigOptions.key("time-zone")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "The zone of text without an offset in a `TIMESTAMP_LTZ` column, such"
                                    + " as `Asia/Shanghai`. Default: UTC; for Canal,"
                                    + " `table.local-time-zone`.");

    private NotationOptions() {}

    private static <T extends Enum<T>> ConfigOption<T> choice(String key, T usual) {
        return ConfigOptions.key(key).enumType(usual.getDeclaringClass()).defaultValue(usual);
    }

    public static ValueNotation of(DeclaredTable table) {
        return new ValueNotation(
                table.get(DATE_ORDER),
                table.get(TIMESTAMP_UNIT),
                table.get(DECIMAL_ENCODING),
                table.get(DECIMAL_SEPARATOR),
                zone(table),
                table.settings().localZone(),
                ValueNotation.Writer.UNKNOWN);
    }

    private static @Nullable ZoneId zone(DeclaredTable table) {
        try {
            return table.find(TIME_ZONE).map(ZoneId::of).orElse(null);
        } catch (DateTimeException e) {
            throw table.error(
                    TIME_ZONE.key(),
                    "'%s' is not a time zone. Write one such as 'Asia/Shanghai' or 'UTC'."
                            .formatted(table.get(TIME_ZONE)));
        }
    }

    /**
     * The table with each {@code TIME}'s precision as the script wrote it. Flink's planner lowers
     * {@code TIME(6)} to {@code TIME(3)}, but the precision tells which unit a number counts.
     */
    public static TableShape asWritten(DeclaredTable table) {
        TableShape shape = table.dataShape();
        List<RowType.RowField> columns =
                shape.rowType().getFields().stream()
                        .map(column -> asWritten(column, table.statement().tokens()))
                        .toList();
        return new TableShape(
                shape.name(), new RowType(shape.rowType().isNullable(), columns), shape.key());
    }

    private static RowType.RowField asWritten(RowType.RowField column, List<Token> tokens) {
        if (!(column.getType() instanceof TimeType time)) {
            return column;
        }
        int precision =
                IntStream.range(0, tokens.size() - 3)
                        .filter(
                                at ->
                                        tokens.get(at).value().equals(column.getName())
                                                && tokens.get(at + 1).is("TIME")
                                                && tokens.get(at + 2).is("(")
                                                && tokens.get(at + 3).value().matches("\\d"))
                        .map(at -> Integer.parseInt(tokens.get(at + 3).value()))
                        .findFirst()
                        .orElse(time.getPrecision());
        return new RowType.RowField(column.getName(), new TimeType(time.isNullable(), precision));
    }
}
