package io.tidemark.window.engine;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.VersionedFormat;
import io.tidemark.window.aggregate.Entry;
import io.tidemark.window.kind.TimeRange;
import io.tidemark.window.tree.HeapBudget;
import io.tidemark.window.tree.RangeHints;
import io.tidemark.window.tree.Tree;
import io.tidemark.window.tree.TreeLayout;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Extends each entry by values from the partition's previous row, and corrects them when a
 * neighbour changes. With readings of 10, 13 and 19, the steps are 0, 3 and 6. Deleting the 13
 * withdraws its step, and makes the last one 9.
 *
 * <p>Changes wait for {@link #flush}, and only their net effect is sent. So purging a thousand rows
 * sends a thousand removals and one update. Not thread-safe.
 */
public final class PreviousRows {
    /** An int has a seam for each. */
    public static final int MOST_LOOKBACKS = 30;

    /**
     * The shards of the rows ahead of the windows, and of the windows' results. No timeline has
     * these numbers.
     */
    public static final long OF_ROWS = Long.MIN_VALUE + 1;

    public static final long OF_WINDOWS = Long.MIN_VALUE + 2;

    private static final VersionedFormat FORMAT = new VersionedFormat("previous rows", 1, 1);
    private static final int MOST_WAITING_BYTES = 8 << 20;
    private static final int CHANGE_BYTES = 100;

    /**
     * What is added to which entries.
     *
     * @param columns how many values an entry has before
     * @param identity the columns in which a removed and an added entry agree, if they are one
     *     update
     */
    public record Spec(List<Lookback> lookbacks, int columns, List<Integer> identity)
            implements Serializable {}

    /** Takes the extended entries. Each removed one was added before. */
    public interface Changes {
        void change(Bytes partition, byte @Nullable [] removed, byte @Nullable [] added);
    }

    private final Spec spec;
    private final long shard;
    private final ShardStore store;
    private final Changes changes;
    private final HeapBudget heap;
    private final TreeLayout layout;

    private final Map<Bytes, List<RowChange>> waiting = new HashMap<>();
    private long waitingBytes;

    public PreviousRows(
            Spec spec, long shard, ShardStore store, HeapBudget.Limits limits, Changes changes) {
        this.spec = spec;
        this.shard = shard;
        this.store = store;
        this.changes = changes;
        this.heap = new HeapBudget(limits);
        this.layout =
                new TreeLayout(
                        heap,
                        List.of(),
                        spec.columns,
                        RowSequence.seamsOf(spec.lookbacks),
                        RangeHints.UNKNOWN);
    }

    /** The removal of an entry that was never added does nothing. */
    public void apply(Bytes partition, RowChange change) {
        waiting.computeIfAbsent(partition, unused -> new ArrayList<>()).add(change);
        waitingBytes +=
                CHANGE_BYTES
                        + requireNonNull(change.added() != null ? change.added() : change.removed())
                                .length;
        if (waitingBytes > MOST_WAITING_BYTES) {
            flush(partitions -> TimeRange.BEGINNING);
        }
    }

    /** Has the next flush look at a partition, although nothing in it has changed. */
    public void visit(Bytes partition) {
        waiting.computeIfAbsent(partition, unused -> new ArrayList<>());
    }

    /**
     * Sends the changes. {@code finalMs} gives the time before which a partition's rows can change
     * no more.
     */
    public void flush(ToLongFunction<Bytes> finalMs) {
        waiting.forEach(
                (partition, changed) -> send(partition, changed, finalMs.applyAsLong(partition)));
        waiting.clear();
        waitingBytes = 0;
    }

    private void send(Bytes partition, List<RowChange> changed, long finalMs) {
        ShardPages pages = new ShardPages(store, new ShardId(partition, shard), FORMAT);
        Tree rows = new Tree(layout, pages);
        ByteReader header = pages.readHeader();
        if (header != null) {
            rows.read(header);
        }
        RowSequence sequence = new RowSequence(spec.lookbacks, rows);
        for (RowChange change : changed) {
            if (change.removed() != null) {
                sequence.remove(change.removed());
            }
            if (change.added() != null) {
                sequence.add(change.added());
            }
        }
        if (finalMs > TimeRange.BEGINNING) {
            sequence.freeBefore(finalMs);
        }
        if (rows.size() == 0) {
            pages.deleteHeader();
        } else {
            pages.writeHeader(rows::save);
        }
        heap.released();
        send(partition, sequence.difference());
    }

    private void send(Bytes partition, Map<Bytes, Integer> difference) {
        Map<Bytes, Deque<byte[]>> removed = new LinkedHashMap<>();
        difference.forEach(
                (entry, copies) -> {
                    for (int i = copies; i < 0; i++) {
                        removed.computeIfAbsent(identityOf(entry), unused -> new ArrayDeque<>(1))
                                .add(entry.array());
                    }
                });
        difference.forEach(
                (entry, copies) -> {
                    Deque<byte[]> earlier =
                            copies < 0 || removed.isEmpty() ? null : removed.get(identityOf(entry));
                    for (int i = 0; i < copies; i++) {
                        changes.change(
                                partition, earlier == null ? null : earlier.poll(), entry.array());
                    }
                });
        removed.values()
                .forEach(left -> left.forEach(entry -> changes.change(partition, entry, null)));
    }

    private Bytes identityOf(Bytes entry) {
        ByteWriter identity = new ByteWriter();
        spec.identity.forEach(column -> identity.append(Entry.copyOfValue(entry.array(), column)));
        return new Bytes(identity.toArray());
    }
}
