package io.tidemark.window.aggregate;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.math.BigDecimal;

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
        NumberKind numbers = aggregate.argument().numbers();
        int scale = aggregate.argument().scale();
        if (numbers != NumberKind.FLOATING) {
            BigDecimal spread =
                    numbers.readExact(high, scale).subtract(numbers.readExact(low, scale));
            out.writeDouble(spread.doubleValue() / aggregate.parameter());
            return;
        }
        double from = low.readDouble();
        double to = high.readDouble();
        if (Double.isFinite(from) && Double.isFinite(to)) {
            Aggregate.writeFinite(to - from, out);
        } else {
            out.writeDouble(to - from);
        }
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
