package io.tidemark.window.aggregate;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;

/** The highest value less the lowest, in some unit: spread and elapsed. */
final class Spread implements Accumulator {
    private final Aggregate aggregate;
    private final Selector lowest;
    private final Selector highest;

    Spread(Aggregate aggregate) {
        this.aggregate = aggregate;
        this.lowest = new Selector(Aggregate.Kind.MIN, aggregate.column(), aggregate.column());
        this.highest = new Selector(Aggregate.Kind.MAX, aggregate.column(), aggregate.column());
    }

    @Override
    public boolean add(Entry row) {
        return lowest.add(row) && highest.add(row);
    }

    @Override
    public boolean remove(Entry row) {
        return lowest.remove(row) && highest.remove(row);
    }

    @Override
    public void append(Accumulator later) {
        lowest.append(((Spread) later).lowest);
        highest.append(((Spread) later).highest);
    }

    @Override
    public void result(ByteWriter out) {
        ByteReader low = lowest.value();
        ByteReader high = highest.value();
        if (low == null || high == null) {
            out.writeNull();
            return;
        }
        Numbers numbers = aggregate.argument().numbers();
        int scale = aggregate.argument().scale();
        double spread =
                numbers == Numbers.FLOATING
                        ? high.readDouble() - low.readDouble()
                        : numbers.readExact(high, scale)
                                .subtract(numbers.readExact(low, scale))
                                .doubleValue();
        out.writeDouble(spread / aggregate.parameter());
    }

    @Override
    public void write(ByteWriter out) {
        lowest.write(out);
        highest.write(out);
    }

    @Override
    public void read(ByteReader in) {
        lowest.read(in);
        highest.read(in);
    }
}
