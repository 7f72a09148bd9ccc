package io.tidemark.window.aggregate;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How fast a counter grew, per second, between the last rows of the last two times. A fall means
 * that it began again from zero. With only one time, the rate is zero.
 */
final class InstantRate implements Accumulator {
    private final Aggregate.Argument argument;
    private byte @Nullable [] earlier;
    private byte @Nullable [] last;

    InstantRate(Aggregate.Argument argument) {
        this.argument = argument;
    }

    @Override
    public boolean add(Entry row) {
        offer(row.bytes());
        return true;
    }

    private void offer(byte @Nullable [] entry) {
        if (entry == null || last == null) {
            last = last == null ? entry : last;
            return;
        }
        boolean wins = Arrays.compareUnsigned(entry, last) > 0;
        byte[] loser = wins ? last : entry;
        last = wins ? entry : last;
        if (Entry.time(last).isAfter(Entry.time(loser))
                && (earlier == null || Arrays.compareUnsigned(loser, earlier) > 0)) {
            earlier = loser;
        }
    }

    @Override
    public boolean remove(Entry row) {
        return !Arrays.equals(row.bytes(), last) && !Arrays.equals(row.bytes(), earlier);
    }

    @Override
    public void append(Accumulator later) {
        offer(((InstantRate) later).earlier);
        offer(((InstantRate) later).last);
    }

    @Override
    public void result(ByteWriter out) {
        if (last == null) {
            out.writeNull();
        } else if (earlier == null) {
            out.writeDouble(0);
        } else {
            double from = argument.readDouble(Entry.value(earlier, argument.column()));
            double to = argument.readDouble(Entry.value(last, argument.column()));
            double base = to < from ? 0 : from;
            double ms = Entry.time(last).msSince(Entry.time(earlier));
            double rate = (to - base) * 1000 / ms;
            if (Double.isInfinite(rate) && Double.isFinite(base) && Double.isFinite(to)) {
                // Perhaps only a step on the way was too large.
                Aggregate.writeFinite((to / 2 - base / 2) / ms * 2000, out);
            } else {
                out.writeDouble(rate);
            }
        }
    }

    @Override
    public void write(ByteWriter out) {
        out.writeOptional(earlier).writeOptional(last);
    }

    @Override
    public void read(ByteReader in) {
        earlier = in.readOptional();
        last = in.readOptional();
    }
}
