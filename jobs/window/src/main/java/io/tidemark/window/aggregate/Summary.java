package io.tidemark.window.aggregate;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.util.Arrays;

/**
 * Some aggregates over one set of rows. Once {@link #add} or {@link #remove} has returned false it
 * is worthless, and a new one must be made from the rows, in their order.
 */
public final class Summary {
    private final Aggregate[] aggregates;
    private final Accumulator[] accumulators;

    /** Takes the array over; nobody may change it afterwards. */
    public Summary(Aggregate[] aggregates) {
        this.aggregates = aggregates;
        this.accumulators = new Accumulator[aggregates.length];
        Arrays.setAll(accumulators, i -> aggregates[i].newAccumulator());
    }

    public boolean add(Entry row) {
        for (int i = 0; i < aggregates.length; i++) {
            if (aggregates[i].takes(row) && !accumulators[i].add(row)) {
                return false;
            }
        }
        return true;
    }

    public boolean remove(Entry row) {
        for (int i = 0; i < aggregates.length; i++) {
            if (aggregates[i].takes(row) && !accumulators[i].remove(row)) {
                return false;
            }
        }
        return true;
    }

    /** Adds copies of a row that is not earlier than any here. Doubling keeps a million cheap. */
    public void append(Entry row, long copies) {
        if (copies > 1) {
            Summary half = new Summary(aggregates);
            half.append(row, copies / 2);
            append(half);
            append(half);
        }
        if (copies % 2 == 1) {
            add(row);
        }
    }

    /** Adds the rows of another summary, none of which is earlier than any here. */
    public void append(Summary later) {
        for (int i = 0; i < accumulators.length; i++) {
            accumulators[i].append(later.accumulators[i]);
        }
    }

    /** Writes one value for each aggregate. */
    public ByteWriter results(ByteWriter out) {
        for (Accumulator accumulator : accumulators) {
            accumulator.result(out);
        }
        return out;
    }

    public void write(ByteWriter out) {
        for (Accumulator accumulator : accumulators) {
            accumulator.write(out);
        }
    }

    public Summary read(ByteReader in) {
        for (Accumulator accumulator : accumulators) {
            accumulator.read(in);
        }
        return this;
    }
}
