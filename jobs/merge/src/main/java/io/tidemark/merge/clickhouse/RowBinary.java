package io.tidemark.merge.clickhouse;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The bytes of rows in ClickHouse's RowBinary format, in which floats stay exact. */
final class RowBinary {
    private byte[] bytes = new byte[1 << 12];
    private int size;

    private void makeRoom(int more) {
        if (size + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, size + more));
        }
    }

    /** Little-endian, and with the sign extended past eight bytes. */
    void writeNumber(long value, int width) {
        makeRoom(width);
        for (int i = 0; i < width; i++) {
            bytes[size++] = (byte) (value >> Math.min(8 * i, 63));
        }
    }

    void writeNumber(BigInteger value, int width) {
        for (int done = 0; done < width; done += Long.BYTES) {
            writeNumber(value.shiftRight(8 * done).longValue(), Math.min(width - done, Long.BYTES));
        }
    }

    static BigInteger readNumber(ByteBuffer in, int width, boolean signed) {
        byte[] bigEndian = new byte[width];
        for (int i = width - 1; i >= 0; i--) {
            bigEndian[i] = in.get();
        }
        return signed ? new BigInteger(bigEndian) : new BigInteger(1, bigEndian);
    }

    void writeLength(int length) {
        int left = length;
        for (; left >= 0x80; left >>>= 7) {
            writeNumber(left | 0x80, 1);
        }
        writeNumber(left, 1);
    }

    static int readLength(ByteBuffer in) {
        int length = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = in.get();
            length |= (next & 0x7f) << shift;
            if (next >= 0) {
                return length;
            }
        }
    }

    void writeBytes(byte[] more) {
        makeRoom(more.length);
        System.arraycopy(more, 0, bytes, size, more.length);
        size += more.length;
    }

    byte[] toArray() {
        return Arrays.copyOf(bytes, size);
    }
}
