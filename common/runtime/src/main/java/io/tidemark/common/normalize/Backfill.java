package io.tidemark.common.normalize;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.flink.KeyCursor;
import io.tidemark.common.runtime.KeyGroups;
import io.tidemark.common.runtime.KeyedBytes;
import io.tidemark.common.state.UnionState;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/**
 * Knows which readers of a key index still lack which rows, so that an added or rebuilt one gets
 * each row once, over any number of checkpoints.
 *
 * <p>Each start that adds such readers is a <i>round</i>. A key is marked with the last round in
 * which its row was sent. Once a key group is through, its own number takes the marks' place.
 */
final class Backfill implements AutoCloseable {
    private static final StoredFormat FORMAT = new StoredFormat("backfill", 1);
    private static final StoredFormat MARK = new StoredFormat("backfilled key", 1);

    private final KeyGroups groups;
    private final UnionState state;
    private final KeyedBytes marks;
    private final KeyCursor markedKeys;

    /** The round of each reader that may lack rows in some subtask. */
    private final Map<String, Long> rounds = new TreeMap<>();

    /** The last round that each key group has finished. */
    private final long[] finished;

    private final boolean wasStored;
    private long round;
    private boolean running;
    private boolean hasMarks;

    Backfill(AbstractStreamOperator<?> host, StateInitializationContext context, List<String> all)
            throws Exception {
        this.groups = KeyGroups.of(host);
        this.state = new UnionState(context, FORMAT);
        this.marks = new KeyedBytes(host, context, "backfilled keys");
        this.markedKeys = marks.cursor();
        this.finished = new long[groups.count()];
        this.wasStored = !state.restored().isEmpty();
        for (ByteReader stored : state.restored()) {
            round = stored.readLong();
            hasMarks |= stored.readLong() == 1;
            for (int group = stored.readInt(), last = stored.readInt(); group <= last; group++) {
                finished[group] = stored.readLong();
            }
            while (stored.hasMore()) {
                rounds.put(stored.readText(), stored.readLong());
            }
        }
        long everywhere = Arrays.stream(finished).min().orElseThrow();
        rounds.keySet().retainAll(all);
        rounds.values().removeIf(readersRound -> readersRound <= everywhere);
        running = !rounds.isEmpty() && groups.own().anyMatch(group -> finished[group] < round);
    }

    /** Whether its state was there at the restore. */
    boolean wasStored() {
        return wasStored;
    }

    /** Starts a round for readers that lack all rows of some key groups. */
    void add(Collection<String> readers, IntPredicate inGroup) {
        if (readers.isEmpty()) {
            return;
        }
        round++;
        readers.forEach(reader -> rounds.put(reader, round));
        for (int group = 0; group < finished.length; group++) {
            finished[group] = inGroup.test(group) ? finished[group] : round;
        }
        running = true;
    }

    /** The readers that lacked any row, in any subtask, when the job started. */
    List<String> readers() {
        return List.copyOf(rounds.keySet());
    }

    boolean isRunning() {
        return running;
    }

    List<String> lacking(Bytes key) throws IOException {
        long sent = running ? finished[groups.groupOf(key)] : round;
        if (sent == round) {
            return List.of();
        }
        byte[] mark = marks.get(key);
        long last = mark == null ? sent : Math.max(sent, MARK.reader(mark).readLong());
        return rounds.keySet().stream()
                .filter(reader -> rounds.getOrDefault(reader, last) > last)
                .toList();
    }

    /** Notes that all readers have the key's row, or know that it has none. */
    void mark(Bytes key) throws IOException {
        marks.put(key, MARK.writer().writeLong(round).toArray());
        hasMarks = true;
    }

    /** Notes that every row of this subtask has been sent. */
    void finish() {
        groups.own().forEach(group -> finished[group] = round);
        running = false;
    }

    /** Removes one mark of a finished round. False if none is left. */
    boolean tidy() throws IOException {
        if (hasMarks) {
            Bytes key = markedKeys.next();
            hasMarks = key != null;
            if (key != null) {
                marks.put(key, null);
            }
        }
        return hasMarks;
    }

    void save() throws Exception {
        state.store(
                out -> {
                    out.writeLong(round).writeLong(hasMarks ? 1 : 0);
                    out.writeLong(groups.first()).writeLong(groups.last());
                    groups.own().forEach(group -> out.writeLong(finished[group]));
                    rounds.forEach((reader, its) -> out.writeText(reader).writeLong(its));
                });
    }

    @Override
    public void close() {
        markedKeys.close();
    }
}
