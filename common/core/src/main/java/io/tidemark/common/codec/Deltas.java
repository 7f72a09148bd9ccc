package io.tidemark.common.codec;

/**
 * Delta and run-length encoding, in zigzag varints. A delta that equals the one before it is
 * followed by the number of further repeats, so evenly spaced numbers take a few bytes in all.
 */
public final class Deltas {
    private Deltas() {}

    public static void write(long[] numbers, ByteWriter out) {
        long last = 0;
        long lastDelta = 0;
        for (int i = 0; i < numbers.length; ) {
            long delta = numbers[i++] - last;
            writeVarint(delta, out);
            if (delta == lastDelta) {
                int from = i;
                while (i < numbers.length && numbers[i] - numbers[i - 1] == delta) {
                    i++;
                }
                writeVarint(i - from, out);
            }
            last = numbers[i - 1];
            lastDelta = delta;
        }
    }

    public static long[] read(int count, ByteReader in) {
        long[] numbers = new long[count];
        long last = 0;
        long lastDelta = 0;
        for (int i = 0; i < count; ) {
            long delta = readVarint(in);
            for (long left = delta == lastDelta ? readVarint(in) : 0; left >= 0; left--) {
                last += delta;
                numbers[i++] = last;
            }
            lastDelta = delta;
        }
        return numbers;
    }

    /** The sign goes in the lowest bit, so that a small negative number is short too. */
    private static void writeVarint(long number, ByteWriter out) {
        long bits = (number << 1) ^ (number >> 63);
        for (; bits >>> 7 != 0; bits >>>= 7) {
            out.put((int) bits | 0x80);
        }
        out.put((int) bits);
    }

    private static long readVarint(ByteReader in) {
        long bits = 0;
        for (int shift = 0, part = 0x80; part >= 0x80; shift += 7) {
            part = in.take();
            bits |= (part & 0x7fL) << shift;
        }
        return (bits >>> 1) ^ -(bits & 1);
    }
}
