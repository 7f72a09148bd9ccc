package io.tidemark.window.aggregate;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Picks one row and gives one of its values: min, max, first, last and last_row. It keeps only the
 * winner, so when that row is removed the others must be read again. Among equal values, min takes
 * the earliest row and max the latest.
 */
final class Selector implements Accumulator {
    private final int column;
    private final int output;
    private final boolean byValue;
    private final boolean lowestWins;

    private byte @Nullable [] winner;
    private int valueStart;
    private int valueEnd;

    Selector(Aggregate.Kind kind, int column, int output) {
        this.column = column;
        this.output = output;
        this.byValue = kind == Aggregate.Kind.MIN || kind == Aggregate.Kind.MAX;
        this.lowestWins = kind == Aggregate.Kind.MIN || kind == Aggregate.Kind.FIRST;
    }

    /** A reader at the winner's argument, or null if there is no row. */
    @Nullable ByteReader value() {
        return winner == null ? null : new ByteReader(winner, valueStart);
    }

    @Override
    public boolean add(Entry row) {
        offer(row.bytes(), row.start(column), row.end(column));
        return true;
    }

    private void offer(byte[] entry, int start, int end) {
        if (winner == null || beats(entry, start, end, winner)) {
            winner = entry;
            valueStart = start;
            valueEnd = end;
        }
    }

    private boolean beats(byte[] entry, int start, int end, byte[] current) {
        int order =
                byValue
                        ? Arrays.compareUnsigned(entry, start, end, current, valueStart, valueEnd)
                        : 0;
        if (order == 0) {
            order = Arrays.compareUnsigned(entry, current);
        }
        return lowestWins ? order < 0 : order > 0;
    }

    @Override
    public boolean remove(Entry row) {
        return !Arrays.equals(row.bytes(), winner);
    }

    @Override
    public void append(Accumulator later) {
        Selector that = (Selector) later;
        if (that.winner != null) {
            offer(that.winner, that.valueStart, that.valueEnd);
        }
    }

    @Override
    public void result(ByteWriter out) {
        if (winner == null) {
            out.writeNull();
        } else if (output == column) {
            out.append(winner, valueStart, valueEnd);
        } else {
            out.append(Entry.copyOfValue(winner, output));
        }
    }

    @Override
    public void write(ByteWriter out) {
        out.writeOptional(winner).writeLong(valueStart).writeLong(valueEnd);
    }

    @Override
    public void read(ByteReader in) {
        winner = in.readOptional();
        valueStart = in.readInt();
        valueEnd = in.readInt();
    }
}
