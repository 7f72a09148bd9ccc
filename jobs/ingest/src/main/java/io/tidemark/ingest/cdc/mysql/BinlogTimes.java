package io.tidemark.ingest.cdc.mysql;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import io.debezium.connector.mysql.RowDeserializers;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/**
 * Reads the log's dates and times as MySQL's own text. Debezium makes NULL of a date with a zero
 * part, and misreads a negative time.
 */
final class BinlogTimes {
    private static final int DATE_BYTES = 3;
    private static final int TIME_BYTES = 3;
    private static final int DATETIME_BYTES = 5;

    /** Debezium's own reading of a cell. */
    private interface Usual {
        Serializable read(ByteArrayInputStream in) throws IOException;
    }

    private final Map<Long, TableMapEventData> tables = new HashMap<>();

    /** Must see each event before the next is read. */
    void take(Event event) {
        EventData data =
                event.getData() instanceof EventDeserializer.EventDataWrapper both
                        ? both.getInternal()
                        : event.getData();
        if (data instanceof TableMapEventData table) {
            tables.put(table.getTableId(), table);
        } else if (data instanceof RotateEventData) {
            tables.clear();
        }
    }

    void addTo(EventDeserializer events) {
        events.setEventDataDeserializer(
                EventType.EXT_WRITE_ROWS,
                new RowDeserializers.WriteRowsDeserializer(tables) {
                    @Override
                    protected Serializable deserializeCell(
                            ColumnType type, int meta, int length, ByteArrayInputStream in)
                            throws IOException {
                        return cell(
                                type,
                                meta,
                                in,
                                bytes -> super.deserializeCell(type, meta, length, bytes));
                    }
                }.setMayContainExtraInformation(true));
        events.setEventDataDeserializer(
                EventType.EXT_UPDATE_ROWS,
                new RowDeserializers.UpdateRowsDeserializer(tables) {
                    @Override
                    protected Serializable deserializeCell(
                            ColumnType type, int meta, int length, ByteArrayInputStream in)
                            throws IOException {
                        return cell(
                                type,
                                meta,
                                in,
                                bytes -> super.deserializeCell(type, meta, length, bytes));
                    }
                }.setMayContainExtraInformation(true));
        events.setEventDataDeserializer(
                EventType.EXT_DELETE_ROWS,
                new RowDeserializers.DeleteRowsDeserializer(tables) {
                    @Override
                    protected Serializable deserializeCell(
                            ColumnType type, int meta, int length, ByteArrayInputStream in)
                            throws IOException {
                        return cell(
                                type,
                                meta,
                                in,
                                bytes -> super.deserializeCell(type, meta, length, bytes));
                    }
                }.setMayContainExtraInformation(true));
    }

    /** A time's {@code meta} is the number of digits in its fraction, of which two share a byte. */
    private static Serializable cell(
            ColumnType type, int meta, ByteArrayInputStream in, Usual usual) throws IOException {
        int fractionBytes = (meta + 1) / 2;
        return switch (type) {
            case DATE -> date(in.readInteger(DATE_BYTES));
            case TIME_V2 -> time(signed(in.read(TIME_BYTES + fractionBytes)), fractionBytes);
            case DATETIME_V2 ->
                    datetime(
                            signed(in.read(DATETIME_BYTES)),
                            micros(
                                    new BigInteger(1, in.read(fractionBytes)).longValue(),
                                    fractionBytes));
            default -> usual.read(in);
        };
    }

    /** The highest byte comes first, and its highest bit is set unless the number is negative. */
    private static long signed(byte[] bytes) {
        return new BigInteger(1, bytes).longValue() - (1L << (Byte.SIZE * bytes.length - 1));
    }

    private static long micros(long fraction, int bytes) {
        return fraction * (bytes == 1 ? 10_000 : bytes == 2 ? 100 : 1);
    }

    /** From the lowest bit: 5 of the day, 4 of the month, and the year. */
    private static String date(int packed) {
        return date(packed >> 9, (packed >> 5) & 15, packed & 31).toString();
    }

    /** Behind the fraction: 6 bits of seconds, 6 of minutes, and the hours. */
    private static String time(long packed, int fractionBytes) {
        int fractionBits = Byte.SIZE * fractionBytes;
        long clock = Math.abs(packed) >> fractionBits;
        return clock(
                new StringBuilder(packed < 0 ? "-" : ""),
                clock,
                micros(Math.abs(packed) - (clock << fractionBits), fractionBytes));
    }

    /** From the lowest bit: 17 of the clock, 5 of the day, and 13 times the year with the month. */
    private static String datetime(long packed, long micros) {
        long months = packed >> 22;
        return clock(
                date(months / 13, months % 13, (packed >> 17) & 31).append(' '),
                packed & 0x1ffff,
                micros);
    }

    private static StringBuilder date(long year, long month, long day) {
        return new StringBuilder(padded(year, 4))
                .append('-')
                .append(padded(month, 2))
                .append('-')
                .append(padded(day, 2));
    }

    private static String clock(StringBuilder text, long packed, long micros) {
        text.append(padded(packed >> 12, 2))
                .append(':')
                .append(padded((packed >> 6) & 63, 2))
                .append(':')
                .append(padded(packed & 63, 2));
        return (micros == 0 ? text : text.append('.').append(padded(micros, 6))).toString();
    }

    private static String padded(long number, int digits) {
        return StringUtils.leftPad(Long.toString(number), digits, '0');
    }
}
