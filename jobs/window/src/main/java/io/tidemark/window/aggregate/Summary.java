package io.tidemark.window.aggregate;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import java.util.Arrays;
import java.util.List;

/** All aggregates of a stream over one set of rows. */
public final class Summary {
    private final Accumulator[] accumulators;
    private boolean stale;

    public Summary(List<Aggregate> aggregates) {
        accumulators = new Accumulator[aggregates.size()];
        Arrays.setAll(accumulators, i -> aggregates.get(i).newAccumulator());
    }

    /** Whether a removal took a selected row, so that a new summary must be made from the rows. */
    public boolean isStale() {
        return stale;
    }

    public void markStale() {
        stale = true;
    }

    public void add(Entry row) {
        for (Accumulator accumulator : accumulators) {
            accumulator.add(row);
        }
    }

    public void remove(Entry row) {
        for (Accumulator accumulator : accumulators) {
            stale |= !accumulator.remove(row);
        }
    }

    public void merge(Summary other) {
        for (int i = 0; i < accumulators.length; i++) {
            accumulators[i].merge(other.accumulators[i]);
        }
    }

    /** One value for each aggregate. */
    public byte[] results() {
        ByteWriter out = new ByteWriter();
        for (Accumulator accumulator : accumulators) {
            accumulator.result(out);
        }
        return out.toArray();
    }

    public void write(ByteWriter out) {
        out.writeLong(stale ? 1 : 0);
        for (Accumulator accumulator : accumulators) {
            accumulator.write(out);
        }
    }

    public void read(ByteReader in) {
        stale = in.readLong() == 1;
        for (Accumulator accumulator : accumulators) {
            accumulator.read(in);
        }
    }
}
