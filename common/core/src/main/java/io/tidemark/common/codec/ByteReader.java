package io.tidemark.common.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads what {@link ByteWriter} wrote. */
public final class ByteReader {
    private final byte[] bytes;
    private int at;

    public ByteReader(byte[] bytes) {
        this(bytes, 0);
    }

    public ByteReader(byte[] bytes, int offset) {
        this.bytes = bytes;
        this.at = offset;
    }

    public boolean hasMore() {
        return at < bytes.length;
    }

    public int offset() {
        return at;
    }

    /** Passes the next value if it is NULL, and says whether it was. */
    public boolean readNull() {
        boolean isNull = bytes[at] == Tags.NULL;
        at += isNull ? 1 : 0;
        return isNull;
    }

    public long readLong() {
        int tag = bytes[at++] & 0xff;
        return takeBytes(tag < Tags.ZERO ? -1 : 0, Tags.numberLength(tag));
    }

    public int readInt() {
        return Math.toIntExact(readLong());
    }

    /** Whether the next integer is surely small enough for {@link #readLong}. */
    public boolean seesLong() {
        return Tags.numberLength(bytes[at] & 0xff) < Long.BYTES;
    }

    public boolean seesText() {
        return bytes[at] == Tags.STRING;
    }

    public BigInteger readBigInteger() {
        int tag = bytes[at++] & 0xff;
        int length = Tags.numberLength(tag);
        byte[] twosComplement = new byte[length + 1];
        twosComplement[0] = (byte) (tag < Tags.ZERO ? -1 : 0);
        System.arraycopy(bytes, at, twosComplement, 1, length);
        at += length;
        return new BigInteger(twosComplement);
    }

    public double readDouble() {
        at++;
        long bits = takeBytes(0, Long.BYTES);
        return Double.longBitsToDouble(bits < 0 ? bits & Long.MAX_VALUE : ~bits);
    }

    /** The milliseconds of a timestamp. Its nanoseconds follow as an integer. */
    public long readEpochMs() {
        at++;
        return readLong();
    }

    public byte[] readString() {
        int start = at + 1;
        skip();
        byte[] value = new byte[at - 1 - start];
        int length = 0;
        for (int i = start; i < at - 1; i++) {
            value[length++] = bytes[i] == 1 ? (byte) (bytes[++i] - 1) : bytes[i];
        }
        return length == value.length ? value : Arrays.copyOf(value, length);
    }

    public String readText() {
        return new String(readString(), UTF_8);
    }

    public byte[] readBlock() {
        int length = readInt();
        at += length;
        return Arrays.copyOfRange(bytes, at - length, at);
    }

    public byte @Nullable [] readOptional() {
        return readNull() ? null : readBlock();
    }

    /** Passes one value of any type. A block is not a value. */
    public void skip() {
        int tag = bytes[at++] & 0xff;
        switch (tag) {
            case Tags.NULL -> {}
            case Tags.DOUBLE -> at += Long.BYTES;
            case Tags.STRING -> {
                while (bytes[at] != 0) {
                    at++;
                }
                at++;
            }
            case Tags.TIMESTAMP -> {
                skip();
                skip();
            }
            default -> at += Tags.numberLength(tag);
        }
    }

    void copyValueTo(ByteWriter out) {
        int start = at;
        skip();
        out.append(bytes, start, at);
    }

    /** Another reader at the same place. */
    ByteReader fork() {
        return new ByteReader(bytes, at);
    }

    int peek() {
        return bytes[at] & 0xff;
    }

    int take() {
        return bytes[at++] & 0xff;
    }

    private long takeBytes(long highBits, int length) {
        long value = highBits;
        for (int i = 0; i < length; i++) {
            value = value << 8 | (bytes[at++] & 0xff);
        }
        return value;
    }
}
