package io.tidemark.common.codec;

import java.util.Arrays;
import java.util.List;

/**
 * Compresses rows of {@link ByteWriter}'s values column by column, and restores the same bytes.
 * Integers, times and doubles of few decimals are stored as {@link Deltas}. So the reading of a
 * meter, with its time and id, takes about two bytes instead of twenty.
 *
 * <p>A column has three parts: each row's form (one of the constants below), each row's number, and
 * the bytes of those values that could not be turned into a number.
 */
public final class PackedRows {
    /** The row has fewer columns. */
    private static final int ABSENT = 0;

    private static final int VERBATIM = 1;
    private static final int INTEGER = 2;

    /** The first half of a timestamp. Its nanoseconds are the next column. */
    private static final int EPOCH_MS = 3;

    /** A double with no decimals. Each further form has one more. */
    private static final int SCALED = 4;

    private static final double[] SCALES = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};

    private final long[] forms;
    private final long[] numbers;
    private final ByteWriter verbatim = new ByteWriter();

    /** The scale of this column. It never shrinks, since each change of scale is a large delta. */
    private int decimals;

    private PackedRows(int rows) {
        forms = new long[rows];
        numbers = new long[rows];
    }

    /** Nothing may follow in {@code out}. The rows must hold no blocks. */
    public static void write(List<byte[]> rows, ByteWriter out) {
        ByteReader[] readers = new ByteReader[rows.size()];
        Arrays.setAll(readers, row -> new ByteReader(rows.get(row)));
        while (Arrays.stream(readers).anyMatch(ByteReader::hasMore)) {
            PackedRows column = new PackedRows(readers.length);
            for (int row = 0; row < readers.length; row++) {
                column.forms[row] =
                        readers[row].hasMore() ? column.take(row, readers[row]) : ABSENT;
            }
            Deltas.write(column.forms, out);
            Deltas.write(column.numbers, out);
            out.append(column.verbatim.toArray());
        }
    }

    /** Gives the form of the value. */
    private int take(int row, ByteReader value) {
        int tag = value.peek();
        if (tag == Tags.TIMESTAMP) {
            numbers[row] = value.readEpochMs();
            return EPOCH_MS;
        }
        if (tag > Tags.TIMESTAMP && value.seesLong()) {
            numbers[row] = value.readLong();
            return INTEGER;
        }
        if (tag == Tags.DOUBLE && scale(row, value.fork().readDouble())) {
            value.skip();
            return SCALED + decimals;
        }
        value.copyValueTo(verbatim);
        numbers[row] = row == 0 ? 0 : numbers[row - 1];
        return VERBATIM;
    }

    /** Whether some scale gives the value back exactly. */
    private boolean scale(int row, double value) {
        for (int tried = decimals; tried < SCALES.length; tried++) {
            numbers[row] = Math.round(value * SCALES[tried]);
            if (unscaled(numbers[row], tried) == value) {
                decimals = tried;
                return true;
            }
        }
        return false;
    }

    private static double unscaled(long number, int decimals) {
        return (double) number / SCALES[decimals];
    }

    /** Reads to the end of {@code in}. */
    public static List<byte[]> read(int count, ByteReader in) {
        ByteWriter[] rows = new ByteWriter[count];
        Arrays.setAll(rows, row -> new ByteWriter());
        while (in.hasMore()) {
            long[] forms = Deltas.read(count, in);
            long[] numbers = Deltas.read(count, in);
            for (int row = 0; row < count; row++) {
                int form = (int) forms[row];
                switch (form) {
                    case ABSENT -> {}
                    case VERBATIM -> in.copyValueTo(rows[row]);
                    case INTEGER -> rows[row].writeLong(numbers[row]);
                    case EPOCH_MS -> rows[row].put(Tags.TIMESTAMP).writeLong(numbers[row]);
                    default -> rows[row].writeDouble(unscaled(numbers[row], form - SCALED));
                }
            }
        }
        return Arrays.stream(rows).map(ByteWriter::toArray).toList();
    }
}
