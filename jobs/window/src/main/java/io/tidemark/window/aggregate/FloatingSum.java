package io.tidemark.window.aggregate;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;

/** Sums or averages doubles. */
final class FloatingSum implements Accumulator {
    private final Aggregate aggregate;
    private final ExactSum sum = new ExactSum();
    private long count;

    FloatingSum(Aggregate aggregate) {
        this.aggregate = aggregate;
    }

    @Override
    public boolean add(Entry row) {
        return apply(row, 1);
    }

    @Override
    public boolean remove(Entry row) {
        return apply(row, -1);
    }

    private boolean apply(Entry row, int sign) {
        count += sign;
        sum.add(row.value(aggregate.column()).readDouble(), sign);
        return true;
    }

    @Override
    public void append(Accumulator later) {
        FloatingSum that = (FloatingSum) later;
        count += that.count;
        sum.add(that.sum);
    }

    @Override
    public void result(ByteWriter out) {
        if (count <= 0) {
            out.writeNull();
            return;
        }
        double result = sum.dividedBy(aggregate.kind() == Aggregate.Kind.AVG ? (double) count : 1);
        if (sum.isFinite()) {
            Aggregate.writeFinite(result, out);
        } else {
            out.writeDouble(result);
        }
    }

    @Override
    public void write(ByteWriter out) {
        sum.write(out.writeLong(count));
    }

    @Override
    public void read(ByteReader in) {
        count = in.readLong();
        sum.read(in);
    }
}
