package io.tidemark.bench.scale;

import java.io.Serializable;
import java.util.Arrays;
import java.util.IntSummaryStatistics;

/**
 * Readings that are computed from their row number. All meters report once, and again {@code
 * stepMs} later.
 */
record Series(int rows, int meters, int stepMs) implements Serializable {
    static final String COLUMNS =
            "id BIGINT, meter INT, ts TIMESTAMP(3), v INT, PRIMARY KEY (id) NOT ENFORCED";

    int meter(long row) {
        return (int) (row % meters);
    }

    long timeMs(long row) {
        return row / meters * stepMs;
    }

    /** All different, and in no order. */
    int value(long row) {
        return (int) (row * 1_103_515_245L % Integer.MAX_VALUE);
    }

    /**
     * The checksum of the right result, for windows of a whole number of slides that start at time
     * 0.
     */
    Checksum recompute(long sizeMs, long slideMs) {
        Checksum right = new Checksum();
        int slides = (int) (timeMs(rows - 1L) / slideMs) + 1;
        int perWindow = (int) (sizeMs / slideMs);
        for (int meter = 0; meter < meters; meter++) {
            IntSummaryStatistics[] bySlide = new IntSummaryStatistics[slides];
            Arrays.setAll(bySlide, slide -> new IntSummaryStatistics());
            for (long row = meter; row < rows; row += meters) {
                bySlide[(int) (timeMs(row) / slideMs)].accept(value(row));
            }
            for (int first = 1 - perWindow; first < slides; first++) {
                IntSummaryStatistics window = new IntSummaryStatistics();
                Arrays.stream(bySlide, Math.max(first, 0), Math.min(first + perWindow, slides))
                        .forEach(window::combine);
                if (window.getCount() > 0) {
                    long startMs = first * slideMs;
                    right.add(
                            meter, startMs, window.getCount(), window.getSum(), window.getMax(), 1);
                }
            }
        }
        return right;
    }
}
