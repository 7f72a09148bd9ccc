package io.tidemark.common.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import io.tidemark.common.change.TableShape;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Builds rows straight from the plain spelling of their values, as a database's text and our own
 * messages have it. It gives exactly what {@link ValueReader} would, or else gives up and leaves
 * the row to that, which words every error. Not thread-safe.
 */
public final class PlainRowWriter {
    private static final int MOST_DIGITS = 18;

    /** Up to here a double holds the digits exactly, and one division rounds them correctly. */
    private static final long EXACT_IN_A_DOUBLE = 1L << 52;

    private static final long[] TENS =
            LongStream.iterate(1, ten -> ten * 10).limit(MOST_DIGITS + 1).toArray();
    private static final long NOT_PLAIN = Long.MIN_VALUE;
    private static final int LONGEST_DOUBLE = 26;
    private static final int DATE_LENGTH = "2025-06-01".length();
    private static final int SECONDS_END = "2025-06-01 08:00:00".length();
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);
    private static final byte[] UTC = "+00".getBytes(UTF_8);

    private final LogicalTypeRoot[] kinds;
    private final int[] precisions;
    private final int[] scales;
    private final boolean[] nullable;
    private final BinaryRowData row;
    private final BinaryRowWriter writer;

    /** How many of the digits that {@link #digits} last read stood behind a point. */
    private int decimals;

    public PlainRowWriter(RowType type) {
        List<LogicalType> types = type.getChildren();
        kinds = types.stream().map(LogicalType::getTypeRoot).toArray(LogicalTypeRoot[]::new);
        precisions = new int[kinds.length];
        scales = new int[kinds.length];
        nullable = new boolean[kinds.length];
        for (int i = 0; i < kinds.length; i++) {
            LogicalType column = types.get(i);
            nullable[i] = column.isNullable();
            if (column instanceof DecimalType || TableShape.isTimestamp(column)) {
                precisions[i] = LogicalTypeChecks.getPrecision(column);
                scales[i] = column instanceof DecimalType decimal ? decimal.getScale() : 0;
            }
        }
        row = new BinaryRowData(kinds.length);
        writer = new BinaryRowWriter(row);
    }

    /** Null if it gives up. */
    public @Nullable BinaryRowData rowOf(List<@Nullable String> cells) {
        begin();
        for (int column = 0; column < kinds.length; column++) {
            String cell = cells.get(column);
            byte[] text = cell == null ? null : cell.getBytes(UTF_8);
            if (!(text == null ? writeNull(column) : write(column, text, 0, text.length))) {
                return null;
            }
        }
        return end();
    }

    /** Then each column must be written, in their order. */
    public void begin() {
        writer.reset();
    }

    public BinaryRowData end() {
        writer.complete();
        return row.copy();
    }

    public boolean writeNull(int column) {
        writer.setNullAt(column);
        return nullable[column];
    }

    /** Takes a value's text, which must be well-formed UTF-8. False if it gives up. */
    public boolean write(int column, byte[] text, int from, int to) {
        return switch (kinds[column]) {
            case CHAR, VARCHAR -> {
                // Flink lays out bytes as it does text.
                writer.writeBinary(
                        column,
                        from == 0 && to == text.length ? text : Arrays.copyOfRange(text, from, to));
                yield true;
            }
            case TINYINT, SMALLINT, INTEGER, BIGINT -> writeInteger(column, digits(text, from, to));
            case DOUBLE -> writeDouble(column, text, from, to);
            case DECIMAL -> writeDecimal(column, text, from, to);
            case BOOLEAN -> {
                boolean isTrue = Arrays.equals(text, from, to, TRUE, 0, TRUE.length);
                writer.writeBoolean(column, isTrue);
                yield isTrue || Arrays.equals(text, from, to, FALSE, 0, FALSE.length);
            }
            case DATE -> {
                long day = to - from == DATE_LENGTH ? epochDay(text, from) : NOT_PLAIN;
                writer.writeInt(column, (int) day);
                yield day != NOT_PLAIN;
            }
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    writeTimestamp(column, text, from, to);
            default -> false;
        };
    }

    private boolean writeInteger(int column, long value) {
        if (value == NOT_PLAIN || decimals > 0) {
            return false;
        }
        switch (kinds[column]) {
            case TINYINT -> {
                writer.writeByte(column, (byte) value);
                return value == (byte) value;
            }
            case SMALLINT -> {
                writer.writeShort(column, (short) value);
                return value == (short) value;
            }
            case INTEGER -> {
                writer.writeInt(column, (int) value);
                return value == (int) value;
            }
            default -> {
                writer.writeLong(column, value);
                return true;
            }
        }
    }

    private boolean writeDouble(int column, byte[] text, int from, int to) {
        long digits = digits(text, from, to);
        if (digits != NOT_PLAIN && Math.abs(digits) < EXACT_IN_A_DOUBLE) {
            writer.writeDouble(column, (double) digits / (double) TENS[decimals]);
        } else if (decimals >= 0 && to - from <= LONGEST_DOUBLE) {
            writer.writeDouble(
                    column,
                    NumberInput.parseDouble(new String(text, from, to - from, UTF_8), true) + 0.0);
        } else {
            return false;
        }
        return true;
    }

    private boolean writeDecimal(int column, byte[] text, int from, int to) {
        long digits = digits(text, from, to);
        if (digits == NOT_PLAIN && (decimals < 0 || to - from > 2 * DecimalType.MAX_PRECISION)) {
            return false;
        }
        BigDecimal number =
                digits == NOT_PLAIN
                        ? new BigDecimal(new String(text, from, to - from, UTF_8))
                        : BigDecimal.valueOf(digits, decimals);
        DecimalData value = DecimalData.fromBigDecimal(number, precisions[column], scales[column]);
        if (value != null) {
            writer.writeDecimal(column, value, precisions[column]);
        }
        return value != null;
    }

    /**
     * The digits of a number as JSON spells it without an exponent, which sets {@link #decimals}.
     * {@link #NOT_PLAIN} if they are too many, or if it is no such number; then {@link #decimals}
     * is negative.
     */
    private long digits(byte[] text, int from, int to) {
        int first = from < to && text[from] == '-' ? from + 1 : from;
        int point = -1;
        long value = 0;
        decimals = -1;
        for (int at = first; at < to; at++) {
            if (text[at] >= '0' && text[at] <= '9') {
                value = value * 10 + (text[at] - '0');
            } else if (text[at] == '.' && point < 0 && at > first && at + 1 < to) {
                point = at;
            } else {
                return NOT_PLAIN;
            }
        }
        if (first == to || (text[first] == '0' && first + 1 < to && point != first + 1)) {
            return NOT_PLAIN;
        }
        decimals = point < 0 ? 0 : to - point - 1;
        return to - first - (point < 0 ? 0 : 1) > MOST_DIGITS
                ? NOT_PLAIN
                : first > from ? -value : value;
    }

    /** Text without an offset is taken to be in UTC. */
    private boolean writeTimestamp(int column, byte[] text, int from, int to) {
        if (to - from < SECONDS_END) {
            return false;
        }
        int end =
                text[to - 1] == 'Z'
                        ? to - 1
                        : Arrays.equals(text, to - UTC.length, to, UTC, 0, UTC.length)
                                ? to - UTC.length
                                : to;
        int places = end - from - SECONDS_END - 1;
        long day = epochDay(text, from);
        int hour = unsigned(text, from + 11, 2);
        int minute = unsigned(text, from + 14, 2);
        int second = unsigned(text, from + 17, 2);
        int fraction =
                places == -1
                        ? 0
                        : places > 0
                                        && places <= precisions[column]
                                        && text[from + SECONDS_END] == '.'
                                ? unsigned(text, end - places, places)
                                : -1;
        if (day == NOT_PLAIN
                || (hour | minute | second | fraction) < 0
                || hour > 23
                || minute > 59
                || second > 59
                || text[from + 10] != ' '
                || text[from + 13] != ':'
                || text[from + 16] != ':') {
            return false;
        }
        long nanos = places < 0 ? 0 : fraction * TENS[9 - places];
        long epochMs =
                (((day * 24 + hour) * 60 + minute) * 60 + second) * 1_000 + nanos / 1_000_000;
        writer.writeTimestamp(
                column,
                TimestampData.fromEpochMillis(epochMs, (int) (nanos % 1_000_000)),
                precisions[column]);
        return true;
    }

    private static long epochDay(byte[] text, int from) {
        int year = unsigned(text, from, 4);
        int month = unsigned(text, from + 5, 2);
        int day = unsigned(text, from + 8, 2);
        return year < 1
                        || month < 1
                        || month > 12
                        || day < 1
                        || day > Month.of(month).length(Year.isLeap(year))
                        || text[from + 4] != '-'
                        || text[from + 7] != '-'
                ? NOT_PLAIN
                : LocalDate.of(year, month, day).toEpochDay();
    }

    /** Negative unless all are digits. */
    private static int unsigned(byte[] text, int from, int length) {
        int value = 0;
        for (int at = from; at < from + length; at++) {
            if (text[at] < '0' || text[at] > '9') {
                return -1;
            }
            value = value * 10 + (text[at] - '0');
        }
        return value;
    }
}
