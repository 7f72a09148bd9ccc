package io.tidemark.common.change;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.InternalSerializers;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Writes some columns of a row as ordered bytes, and reads them back. Not thread-safe. */
public final class RowCodec {
    private final int[] columns;
    private final LogicalType[] types;
    private final ByteWriter scratch = new ByteWriter();

    public RowCodec(RowType rowType, List<Integer> columns) {
        this.columns = columns.stream().mapToInt(Integer::intValue).toArray();
        this.types = columns.stream().map(rowType::getTypeAt).toArray(LogicalType[]::new);
    }

    public static RowCodec ofKey(TableShape table) {
        return new RowCodec(table.rowType(), table.key());
    }

    public static RowCodec ofRange(RowType rowType, int from, int to) {
        return new RowCodec(rowType, IntStream.range(from, to).boxed().toList());
    }

    /** Whether the bytes of this type compare as its values do. */
    public static boolean isOrdered(LogicalType type) {
        return type.isAnyOf(LogicalTypeFamily.PREDEFINED) && !type.is(LogicalTypeRoot.NULL);
    }

    public Bytes encode(RowData row) {
        write(row, scratch.clear());
        return new Bytes(scratch.toArray());
    }

    public void write(RowData row, ByteWriter out) {
        for (int i = 0; i < columns.length; i++) {
            if (row.isNullAt(columns[i])) {
                out.writeNull();
            } else {
                write(row, columns[i], types[i], out);
            }
        }
    }

    /** Sets this codec's columns of the row. */
    public void read(ByteReader in, GenericRowData row) {
        for (int i = 0; i < columns.length; i++) {
            row.setField(columns[i], in.readNull() ? null : read(in, types[i]));
        }
    }

    private static void write(RowData row, int column, LogicalType type, ByteWriter out) {
        switch (type.getTypeRoot()) {
            case BOOLEAN -> out.writeLong(row.getBoolean(column) ? 1 : 0);
            case TINYINT -> out.writeLong(row.getByte(column));
            case SMALLINT -> out.writeLong(row.getShort(column));
            case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE, INTERVAL_YEAR_MONTH ->
                    out.writeLong(row.getInt(column));
            case BIGINT, INTERVAL_DAY_TIME -> out.writeLong(row.getLong(column));
            case FLOAT -> out.writeDouble(row.getFloat(column));
            case DOUBLE -> out.writeDouble(row.getDouble(column));
            case CHAR, VARCHAR -> out.writeString(row.getString(column).toBytes());
            case BINARY, VARBINARY -> out.writeString(row.getBinary(column));
            case DECIMAL -> {
                DecimalType decimal = (DecimalType) type;
                DecimalData value =
                        row.getDecimal(column, decimal.getPrecision(), decimal.getScale());
                if (value.isCompact()) {
                    out.writeLong(value.toUnscaledLong());
                } else {
                    out.writeBigInteger(value.toBigDecimal().unscaledValue());
                }
            }
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> {
                TimestampData time = row.getTimestamp(column, LogicalTypeChecks.getPrecision(type));
                out.writeTimestamp(time.getMillisecond(), time.getNanoOfMillisecond());
            }
            default -> out.writeString(nestedToBytes(row, column, type));
        }
    }

    private static Object read(ByteReader in, LogicalType type) {
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> in.readLong() != 0;
            case TINYINT -> (byte) in.readLong();
            case SMALLINT -> (short) in.readLong();
            case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE, INTERVAL_YEAR_MONTH -> in.readInt();
            case BIGINT, INTERVAL_DAY_TIME -> in.readLong();
            case FLOAT -> (float) in.readDouble();
            case DOUBLE -> in.readDouble();
            case CHAR, VARCHAR -> StringData.fromBytes(in.readString());
            case BINARY, VARBINARY -> in.readString();
            case DECIMAL -> {
                DecimalType decimal = (DecimalType) type;
                yield requireNonNull(
                        DecimalData.fromBigDecimal(
                                new BigDecimal(in.readBigInteger(), decimal.getScale()),
                                decimal.getPrecision(),
                                decimal.getScale()));
            }
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    TimestampData.fromEpochMillis(in.readEpochMs(), in.readInt());
            default -> nestedFromBytes(in.readString(), type);
        };
    }

    private static byte[] nestedToBytes(RowData row, int column, LogicalType type) {
        Object value = RowData.createFieldGetter(type, column).getFieldOrNull(row);
        try {
            DataOutputSerializer out = new DataOutputSerializer(64);
            InternalSerializers.<Object>create(type).serialize(value, out);
            return out.getCopyOfBuffer();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Object nestedFromBytes(byte[] bytes, LogicalType type) {
        try {
            return InternalSerializers.<Object>create(type)
                    .deserialize(new DataInputDeserializer(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
