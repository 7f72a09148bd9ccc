package io.tidemark.merge.clickhouse;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.TableShape;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.function.BiFunction;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * A type of ClickHouse. The server would wrap a number or a date that is out of range without a
 * word, so each value is judged here.
 *
 * <p>The values of one type are equal and compare as they do in the server.
 */
interface ValueType {

    /**
     * Reads a staged text.
     *
     * @throws IllegalArgumentException or an arithmetic or a date exception, if the type cannot
     *     hold it
     */
    Object parse(String text, LogicalType declared);

    void write(@Nullable Object value, RowBinary out);

    @Nullable Object read(ByteBuffer in);

    /** What a delete, which is written as a row, has in a column that it gives no value. */
    default @Nullable Object filler() {
        return read(ByteBuffer.allocate(Long.BYTES));
    }

    /** Any type, or NULL. */
    record OrNull(ValueType type) implements ValueType {
        @Override
        public Object parse(String text, LogicalType declared) {
            return type.parse(text, declared);
        }

        @Override
        public void write(@Nullable Object value, RowBinary out) {
            out.writeNumber(value == null ? 1 : 0, 1);
            if (value != null) {
                type.write(value, out);
            }
        }

        @Override
        public @Nullable Object read(ByteBuffer in) {
            return in.get() == 0 ? type.read(in) : null;
        }

        @Override
        public @Nullable Object filler() {
            return null;
        }
    }

    /**
     * All that is stored as a whole number, such as days, ticks, or a decimal without its point.
     */
    record Whole(
            int width,
            BigInteger min,
            BigInteger max,
            BiFunction<String, LogicalType, BigInteger> reader)
            implements ValueType {
        @Override
        public BigInteger parse(String text, LogicalType declared) {
            BigInteger value = reader.apply(text, declared);
            if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
                throw new IllegalArgumentException();
            }
            return value;
        }

        @Override
        public void write(@Nullable Object value, RowBinary out) {
            out.writeNumber((BigInteger) requireNonNull(value), width);
        }

        @Override
        public BigInteger read(ByteBuffer in) {
            return RowBinary.readNumber(in, width, min.signum() < 0);
        }

        @Override
        public BigInteger filler() {
            // The lowest of an enum is one of its values.
            return width <= Short.BYTES ? min : BigInteger.ZERO;
        }
    }

    /** {@code Float32} and {@code Float64}. */
    record Floating(boolean single) implements ValueType {
        @Override
        public Double parse(String text, LogicalType declared) {
            double value = Double.parseDouble(text);
            if (single && Double.isFinite(value) && Float.isInfinite((float) value)) {
                throw new IllegalArgumentException();
            }
            return single ? Float.parseFloat(text) : value;
        }

        @Override
        public void write(@Nullable Object value, RowBinary out) {
            Double number = (Double) requireNonNull(value);
            out.writeNumber(
                    single
                            ? Float.floatToIntBits(number.floatValue())
                            : Double.doubleToLongBits(number),
                    single ? Float.BYTES : Double.BYTES);
        }

        @Override
        public Double read(ByteBuffer in) {
            return single ? in.getFloat() : in.getDouble();
        }
    }

    /**
     * {@code String} and {@code FixedString}, which hold any bytes. A value has one character for
     * each.
     *
     * @param fixedBytes 0 for any length
     */
    record Strings(int fixedBytes) implements ValueType {

        @Override
        public String parse(String text, LogicalType declared) {
            String value =
                    TableShape.isTimestamp(declared)
                            ? StagedTimes.atFullWidth(text, declared)
                            : new String(
                                    declared.is(LogicalTypeFamily.BINARY_STRING)
                                            ? Base64.getDecoder().decode(text)
                                            : text.getBytes(UTF_8),
                                    ISO_8859_1);
            return fixedBytes == 0 ? value : value + "\0".repeat(fixedBytes - value.length());
        }

        @Override
        public void write(@Nullable Object value, RowBinary out) {
            byte[] bytes = ((String) requireNonNull(value)).getBytes(ISO_8859_1);
            if (fixedBytes == 0) {
                out.writeLength(bytes.length);
            }
            out.writeBytes(bytes);
        }

        @Override
        public String read(ByteBuffer in) {
            byte[] bytes = new byte[fixedBytes == 0 ? RowBinary.readLength(in) : fixedBytes];
            in.get(bytes);
            return new String(bytes, ISO_8859_1);
        }

        @Override
        public String filler() {
            return "\0".repeat(fixedBytes);
        }
    }

    /** A {@code String} of the stage, as ordinary text. */
    record Utf8Text() implements ValueType {
        @Override
        public String parse(String text, LogicalType declared) {
            return text;
        }

        @Override
        public void write(@Nullable Object value, RowBinary out) {
            byte[] bytes = ((String) requireNonNull(value)).getBytes(UTF_8);
            out.writeLength(bytes.length);
            out.writeBytes(bytes);
        }

        @Override
        public String read(ByteBuffer in) {
            byte[] bytes = new byte[RowBinary.readLength(in)];
            in.get(bytes);
            return new String(bytes, UTF_8);
        }
    }

    /** An {@code Int64} of our own tables, as a long. */
    record Int64() implements ValueType {
        @Override
        public Long parse(String text, LogicalType declared) {
            return Long.valueOf(text);
        }

        @Override
        public void write(@Nullable Object value, RowBinary out) {
            out.writeNumber(((Number) requireNonNull(value)).longValue(), Long.BYTES);
        }

        @Override
        public Long read(ByteBuffer in) {
            return in.getLong();
        }
    }
}
