package io.tidemark.window.aggregate;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import java.util.Arrays;
import java.util.List;

/**
 * Reads bare values in their order, and counts the runs of equal ones, or picks the longest: {@code
 * count(DISTINCT)} and {@code mode}. Of equally common values, the lowest is the mode.
 */
final class EqualRuns implements Accumulator {
    private record Run(Bytes value, long length) {
        static final Run NONE = new Run(Bytes.EMPTY, 0);

        Run orLonger(Run later) {
            return later.length > length ? later : this;
        }
    }

    private final Aggregate.Kind kind;
    private long runs;
    private Run first = Run.NONE;
    private Run longest = Run.NONE;
    private Run last = Run.NONE;

    EqualRuns(Aggregate.Kind kind) {
        this.kind = kind;
    }

    @Override
    public boolean add(Entry row) {
        boolean inOrder = Arrays.compareUnsigned(last.value.array(), row.bytes()) <= 0;
        Run one = new Run(new Bytes(row.bytes()), 1);
        extend(1, one, one, one);
        return inOrder;
    }

    @Override
    public boolean remove(Entry row) {
        return false;
    }

    @Override
    public void append(Accumulator later) {
        EqualRuns that = (EqualRuns) later;
        if (that.runs > 0) {
            extend(that.runs, that.first, that.longest, that.last);
        }
    }

    private void extend(long moreRuns, Run theirFirst, Run theirLongest, Run theirLast) {
        boolean joins = last.value.equals(theirFirst.value);
        Run seam = joins ? new Run(last.value, last.length + theirFirst.length) : theirFirst;
        runs += joins ? moreRuns - 1 : moreRuns;
        first = first.length == 0 || first.value.equals(seam.value) ? seam : first;
        longest = longest.orLonger(seam).orLonger(theirLongest);
        last = moreRuns == 1 ? seam : theirLast;
    }

    @Override
    public void result(ByteWriter out) {
        if (kind == Aggregate.Kind.COUNT_DISTINCT) {
            out.writeLong(runs);
        } else if (runs == 0) {
            out.writeNull();
        } else {
            out.append(longest.value.array());
        }
    }

    @Override
    public void write(ByteWriter out) {
        out.writeLong(runs);
        for (Run run : List.of(first, longest, last)) {
            out.writeBlock(run.value.array()).writeLong(run.length);
        }
    }

    @Override
    public void read(ByteReader in) {
        runs = in.readLong();
        first = readRun(in);
        longest = readRun(in);
        last = readRun(in);
    }

    private static Run readRun(ByteReader in) {
        return new Run(new Bytes(in.readBlock()), in.readLong());
    }
}
