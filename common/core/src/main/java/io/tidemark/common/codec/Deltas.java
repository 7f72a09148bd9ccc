package io.tidemark.common.codec;

/**
 * Writes numbers as the steps between them, in seven bits to a byte. A step that equals the one
 * before it is followed by how many more do. So evenly spaced numbers take a few bytes in all.
 */
public final class Deltas {
    private Deltas() {}

    public static void write(long[] numbers, ByteWriter out) {
        long last = 0;
        long lastStep = 0;
        for (int i = 0; i < numbers.length; ) {
            long step = numbers[i++] - last;
            writeVarying(step, out);
            if (step == lastStep) {
                int from = i;
                while (i < numbers.length && numbers[i] - numbers[i - 1] == step) {
                    i++;
                }
                writeVarying(i - from, out);
            }
            last = numbers[i - 1];
            lastStep = step;
        }
    }

    public static long[] read(int count, ByteReader in) {
        long[] numbers = new long[count];
        long last = 0;
        long lastStep = 0;
        for (int i = 0; i < count; ) {
            long step = readVarying(in);
            for (long left = step == lastStep ? readVarying(in) : 0; left >= 0; left--) {
                last += step;
                numbers[i++] = last;
            }
            lastStep = step;
        }
        return numbers;
    }

    /** The sign goes in the lowest bit, so that a small negative number is short too. */
    private static void writeVarying(long number, ByteWriter out) {
        long bits = (number << 1) ^ (number >> 63);
        for (; bits >>> 7 != 0; bits >>>= 7) {
            out.put((int) bits | 0x80);
        }
        out.put((int) bits);
    }

    private static long readVarying(ByteReader in) {
        long bits = 0;
        for (int shift = 0, part = 0x80; part >= 0x80; shift += 7) {
            part = in.take();
            bits |= (part & 0x7fL) << shift;
        }
        return (bits >>> 1) ^ -(bits & 1);
    }
}
