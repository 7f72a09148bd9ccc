package io.tidemark.window.aggregate;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The area under the straight lines between neighbouring rows, over the time from the first row to
 * the last. If that time is zero, it is the last row's value.
 */
final class TimeWeightedAverage implements Accumulator {
    private final Aggregate.Argument argument;
    private final ExactSum area = new ExactSum();
    private byte @Nullable [] first;
    private byte @Nullable [] last;

    TimeWeightedAverage(Aggregate.Argument argument) {
        this.argument = argument;
    }

    @Override
    public boolean add(Entry row) {
        boolean inOrder = last == null || Arrays.compareUnsigned(last, row.bytes()) <= 0;
        extend(row.bytes(), row.bytes());
        return inOrder;
    }

    @Override
    public boolean remove(Entry row) {
        return false;
    }

    @Override
    public void append(Accumulator later) {
        TimeWeightedAverage that = (TimeWeightedAverage) later;
        if (that.first != null && that.last != null) {
            extend(that.first, that.last);
            area.add(that.area);
        }
    }

    private void extend(byte[] from, byte[] to) {
        if (last == null) {
            first = from;
        } else {
            area.addProduct(
                    valueOf(last) / 2 + valueOf(from) / 2,
                    Entry.time(from).msSince(Entry.time(last)));
        }
        last = to;
    }

    private double valueOf(byte[] entry) {
        return argument.readDouble(Entry.value(entry, argument.column()));
    }

    @Override
    public void result(ByteWriter out) {
        if (first == null || last == null) {
            out.writeNull();
            return;
        }
        double durationMs = Entry.time(last).msSince(Entry.time(first));
        out.writeDouble(durationMs == 0 ? valueOf(last) : area.dividedBy(durationMs));
    }

    @Override
    public void write(ByteWriter out) {
        area.write(out.writeOptional(first).writeOptional(last));
    }

    @Override
    public void read(ByteReader in) {
        first = in.readOptional();
        last = in.readOptional();
        area.read(in);
    }
}
