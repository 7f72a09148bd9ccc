package io.tidemark.window.aggregate;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Picks one row and gives its value: min, max, first, last and last_row. It keeps only the winner,
 * so when that row is removed the others must be read again. Of n rows, one removal in n does that.
 */
final class Selector implements Accumulator {
    private final int column;
    private final boolean byValue;
    private final boolean lowestWins;
    private final boolean takesNull;

    private byte @Nullable [] winner;
    private int valueStart;
    private int valueEnd;

    Selector(Aggregate aggregate) {
        Aggregate.Kind kind = aggregate.kind();
        this.column = aggregate.column();
        this.byValue = kind == Aggregate.Kind.MIN || kind == Aggregate.Kind.MAX;
        this.lowestWins = kind == Aggregate.Kind.MIN || kind == Aggregate.Kind.FIRST;
        this.takesNull = kind == Aggregate.Kind.LAST_ROW;
    }

    @Override
    public void add(Entry row) {
        if (takesNull || !row.isNull(column)) {
            offer(row.bytes(), row.start(column), row.end(column));
        }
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
    public void merge(Accumulator other) {
        Selector that = (Selector) other;
        if (that.winner != null) {
            offer(that.winner, that.valueStart, that.valueEnd);
        }
    }

    @Override
    public void result(ByteWriter out) {
        if (winner == null) {
            out.writeNull();
        } else {
            out.append(winner, valueStart, valueEnd);
        }
    }

    @Override
    public void write(ByteWriter out) {
        if (winner == null) {
            out.writeNull();
        } else {
            out.writeBlock(winner).writeLong(valueStart).writeLong(valueEnd);
        }
    }

    @Override
    public void read(ByteReader in) {
        if (!in.readNull()) {
            winner = in.readBlock();
            valueStart = in.readInt();
            valueEnd = in.readInt();
        }
    }
}
