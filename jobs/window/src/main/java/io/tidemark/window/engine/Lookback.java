package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Entry;
import io.tidemark.window.aggregate.NumberKind;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * One value that {@link PreviousRows} adds to each entry, from that entry and the one before it.
 *
 * @param unitMs the time that a {@link Kind#RATE} is per
 */
public record Lookback(Kind kind, Aggregate.Argument argument, long unitMs)
        implements Serializable {

    /** Unless it says otherwise, rows whose argument is NULL are passed over, and get NULL. */
    public enum Kind {
        /** The argument less the previous one, or zero in the first row. */
        STEP,
        /**
         * The same, but after a fall it is the argument itself, as a counter starts again at zero.
         */
        RISE,
        /** The step per unit of time. NULL in the first row, and between rows of one time. */
        RATE,
        /** The same, and NULL after a fall. */
        RISING_RATE,
        /** The previous argument. */
        PREVIOUS,
        /** The same, also in the rows whose own is NULL. */
        LAST_KNOWN,
        /** The argument of the row before, even if it is NULL. */
        NEIGHBOUR
    }

    public Lookback(Kind kind, Aggregate.Argument argument) {
        this(kind, argument, 0);
    }

    /** Whether this row can be the previous one of another. */
    boolean counts(byte[] entry) {
        return kind == Kind.NEIGHBOUR || !valueOf(entry).readNull();
    }

    /** Whether the rows that do not count have a value too. */
    boolean fillsAllRows() {
        return kind == Kind.LAST_KNOWN || kind == Kind.NEIGHBOUR;
    }

    void write(byte[] entry, byte @Nullable [] previous, ByteWriter out) {
        if (kind == Kind.STEP || kind == Kind.RISE) {
            writeStep(entry, previous, out);
        } else if (previous == null) {
            out.writeNull();
        } else if (kind == Kind.RATE || kind == Kind.RISING_RATE) {
            writeRate(entry, previous, out);
        } else {
            out.append(Entry.copyOfValue(previous, argument.column()));
        }
    }

    private void writeStep(byte[] entry, byte @Nullable [] previous, ByteWriter out) {
        if (argument.numbers() == NumberKind.FLOATING) {
            double to = valueOf(entry).readDouble();
            double from = previous == null ? to : valueOf(previous).readDouble();
            out.writeDouble(previous == null ? 0 : kind == Kind.RISE && to < from ? to : to - from);
            return;
        }
        BigInteger to = valueOf(entry).readBigInteger();
        BigInteger step =
                previous == null
                        ? BigInteger.ZERO
                        : to.subtract(valueOf(previous).readBigInteger());
        out.writeBigInteger(kind == Kind.RISE && step.signum() < 0 ? to : step);
    }

    private void writeRate(byte[] entry, byte[] previous, ByteWriter out) {
        double step =
                argument.numbers() == NumberKind.FLOATING
                        ? valueOf(entry).readDouble() - valueOf(previous).readDouble()
                        : new BigDecimal(
                                        valueOf(entry)
                                                .readBigInteger()
                                                .subtract(valueOf(previous).readBigInteger()),
                                        argument.scale())
                                .doubleValue();
        double elapsedMs = Entry.time(entry).msSince(Entry.time(previous));
        if (elapsedMs == 0 || (kind == Kind.RISING_RATE && step < 0)) {
            out.writeNull();
        } else {
            out.writeDouble(step / elapsedMs * (double) unitMs);
        }
    }

    private ByteReader valueOf(byte[] entry) {
        return Entry.value(entry, argument.column());
    }
}
