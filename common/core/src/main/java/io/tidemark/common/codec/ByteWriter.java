package io.tidemark.common.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Writes values so that comparing the bytes, unsigned, compares the values, with NULL lowest. Each
 * value says where it ends, so a run of values compares column by column.
 *
 * <p>An integer takes as few bytes as it needs: 0 is {@code 80}, 300 is {@code 82 01 2c} and -2 is
 * {@code 7e fe}. So the bytes of a column stay the same when its type is widened.
 */
public final class ByteWriter {
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private byte[] buffer = new byte[32];
    private int size;

    public ByteWriter writeNull() {
        return put(Tags.NULL);
    }

    public ByteWriter writeLong(long value) {
        int length = (Long.SIZE - Long.numberOfLeadingZeros(value < 0 ? ~value : value) + 7) / 8;
        put(value < 0 ? Tags.ZERO - 1 - length : Tags.ZERO + length);
        return putLowBytes(value, length);
    }

    public ByteWriter writeBigInteger(BigInteger value) {
        int length = (value.bitLength() + 7) / 8;
        byte[] twosComplement = value.toByteArray();
        put(value.signum() < 0 ? Tags.ZERO - 1 - length : Tags.ZERO + length);
        return append(twosComplement, twosComplement.length - length, twosComplement.length);
    }

    /** NaN sorts above everything, and the two zeros are one value, as in PostgreSQL. */
    public ByteWriter writeDouble(double value) {
        long bits = Double.doubleToLongBits(value + 0.0);
        return put(Tags.DOUBLE).putLowBytes(bits < 0 ? ~bits : bits | Long.MIN_VALUE, Long.BYTES);
    }

    public ByteWriter writeTimestamp(long epochMs, int nanoOfMs) {
        return put(Tags.TIMESTAMP).writeLong(epochMs).writeLong(nanoOfMs);
    }

    /** A zero byte ends the string, so the bytes 0 and 1 become 1 1 and 1 2. */
    public ByteWriter writeString(byte[] value) {
        put(Tags.STRING);
        int from = 0;
        for (int at = 0; at < value.length; at++) {
            if ((value[at] & ~1) == 0) {
                append(value, from, at).put(1).put(value[at] + 1);
                from = at + 1;
            }
        }
        return append(value, from, value.length).put(0);
    }

    public ByteWriter writeText(String value) {
        return writeString(value.getBytes(UTF_8));
    }

    /** Bytes with their length in front: quicker than a string, but not ordered. */
    public ByteWriter writeBlock(byte[] block) {
        return writeLong(block.length).append(block, 0, block.length);
    }

    /** A block, or NULL. */
    public ByteWriter writeOptional(byte @Nullable [] block) {
        return block == null ? writeNull() : writeBlock(block);
    }

    public ByteWriter append(byte[] source) {
        return append(source, 0, source.length);
    }

    /** Copies bytes as they are. */
    public ByteWriter append(byte[] source, int from, int to) {
        reserve(to - from);
        System.arraycopy(source, from, buffer, size, to - from);
        size += to - from;
        return this;
    }

    public int size() {
        return size;
    }

    public ByteWriter clear() {
        size = 0;
        return this;
    }

    public byte[] toArray() {
        return Arrays.copyOf(buffer, size);
    }

    ByteWriter put(int b) {
        reserve(1);
        buffer[size++] = (byte) b;
        return this;
    }

    private ByteWriter putLowBytes(long value, int length) {
        // One store of all eight bytes, with the wanted ones in front, beats a loop.
        reserve(Long.BYTES);
        LONGS.set(buffer, size, value << (Long.SIZE - length * 8));
        size += length;
        return this;
    }

    private void reserve(int more) {
        if (size + more > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(buffer.length * 2, size + more));
        }
    }
}
