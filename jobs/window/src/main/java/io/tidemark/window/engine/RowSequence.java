package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.window.aggregate.Moment;
import io.tidemark.window.tree.BoundaryFinder;
import io.tidemark.window.tree.Tree;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * The rows of one partition in order, each with its {@link Lookback}s. A change alters its own row
 * and the next one that counts. The tree's seams find that one, and the previous, past any number
 * of NULLs.
 */
final class RowSequence {
    private static final long NONE = -1;

    private final List<Lookback> lookbacks;
    private final Tree rows;
    private final ByteWriter scratch = new ByteWriter();

    /** How many copies of each extended entry the changes have added, or if negative removed. */
    private final Map<Bytes, Integer> difference = new LinkedHashMap<>();

    RowSequence(List<Lookback> lookbacks, Tree rows) {
        this.lookbacks = lookbacks;
        this.rows = rows;
    }

    /** Bit {@code i} of the seam before a row says that lookback {@code i} counts it. */
    static BoundaryFinder seamsOf(List<Lookback> lookbacks) {
        return (earlier, later) -> {
            int seams = 0;
            for (int i = 0; i < lookbacks.size(); i++) {
                seams |= lookbacks.get(i).counts(later) ? 1 << i : 0;
            }
            return seams;
        };
    }

    Map<Bytes, Integer> difference() {
        return difference;
    }

    void add(byte[] entry) {
        long rank = rows.rank(entry);
        long[] followers = followersOf(entry, rank);
        count(followers, 0, -1);
        rows.add(entry);
        count(rank, 1);
        count(followers, 1, 1);
    }

    /** Does nothing if there is no such row. */
    void remove(byte[] entry) {
        long rank = rows.rank(entry);
        if (rank < rows.size() && Arrays.equals(rows.get(rank), entry)) {
            long[] followers = followersOf(entry, rank + 1);
            count(rank, -1);
            count(followers, 0, -1);
            rows.remove(entry);
            count(followers, -1, 1);
        }
    }

    /** Frees the rows before a time, but for those that later ones look back to. */
    void freeBefore(long timeMs) {
        long end = rows.rank(Moment.of(timeMs).write(new ByteWriter()).toArray());
        if (end > lookbacks.size()) {
            List<byte[]> needed =
                    IntStream.range(0, lookbacks.size())
                            .mapToLong(i -> previous(i, end))
                            .filter(rank -> rank != NONE)
                            .distinct()
                            .mapToObj(rows::get)
                            .toList();
            rows.removeFirst(end);
            needed.forEach(rows::add);
        }
    }

    /** The ranks, from one on, of the rows that would look back to this entry. */
    private long[] followersOf(byte[] entry, long from) {
        if (from == rows.size()) {
            return new long[0];
        }
        Set<Long> ranks = new TreeSet<>();
        for (int i = 0; i < lookbacks.size(); i++) {
            Lookback lookback = lookbacks.get(i);
            if (lookback.counts(entry)) {
                long next =
                        lookback.counts(rows.get(from)) ? from : rows.seamFrom(from + 1, 1 << i);
                for (long rank = lookback.fillsAllRows() ? from : next;
                        rank <= next && rank < rows.size();
                        rank++) {
                    ranks.add(rank);
                }
            }
        }
        return ranks.stream().mapToLong(Long::longValue).toArray();
    }

    private long previous(int lookback, long rank) {
        if (rank == 0 || lookbacks.get(lookback).counts(rows.get(rank - 1))) {
            return rank == 0 ? NONE : rank - 1;
        }
        long found = rows.seamUpTo(rank - 1, 1 << lookback);
        return found > 0 || lookbacks.get(lookback).counts(rows.get(0)) ? found : NONE;
    }

    private void count(long[] ranks, int shift, int sign) {
        for (long rank : ranks) {
            count(rank + shift, sign);
        }
    }

    private void count(long rank, int sign) {
        byte[] entry = rows.get(rank);
        scratch.clear().append(entry);
        for (int i = 0; i < lookbacks.size(); i++) {
            Lookback lookback = lookbacks.get(i);
            if (lookback.fillsAllRows() || lookback.counts(entry)) {
                long previous = previous(i, rank);
                lookback.write(entry, previous == NONE ? null : rows.get(previous), scratch);
            } else {
                scratch.writeNull();
            }
        }
        difference.merge(
                new Bytes(scratch.toArray()),
                sign,
                (held, more) -> held + more == 0 ? null : held + more);
    }
}
