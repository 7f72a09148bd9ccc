package io.tidemark.common.normalize;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.SourceOrder;
import io.tidemark.common.change.StoredOrigin;
import io.tidemark.common.change.TruncateEvent;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.flink.StoredKeys;
import io.tidemark.common.normalize.RowStamp.Fate;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.runtime.KeyGroups;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.state.UnionState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * Carries out another tool's truncates, on the rows of one subtask. Each row has a {@link
 * RowStamp}. A sweep deletes, in steps, the rows from before a truncate, and one that is read only
 * after it is dropped. So the order in which partitions are read makes no difference.
 *
 * <p>A row in doubt stays, and the truncate is then also rejected.
 */
final class Truncates implements AutoCloseable {
    /** The operator's rows. */
    interface Rows {

        /** Deletes the key's row, if {@link #remover} names a truncate for it. */
        void removeIfTruncated(Bytes key) throws Exception;

        void report(Reject reject);
    }

    private static final StoredFormat FORMAT = new StoredFormat("truncates", 1);

    private static final class Known {
        final Origin origin;
        final RowStamp stamp;
        final String record;
        boolean rejected;

        Known(Origin origin, String record) {
            this.origin = origin;
            this.stamp = requireNonNull(RowStamp.of(origin));
            this.record = record;
        }

        void write(ByteWriter out) {
            StoredOrigin.write(origin, out).writeText(origin.place()).writeLong(origin.offset());
            stamp.order().write(out).writeText(record).writeLong(rejected ? 1 : 0);
        }

        static Known read(ByteReader in) {
            Origin stored = StoredOrigin.read(in);
            Origin origin =
                    new Origin(0, in.readText(), in.readLong(), 0, 0)
                            .stamped(
                                    stored.commitMs(),
                                    stored.processMs(),
                                    stored.shard(),
                                    SourceOrder.read(in));
            Known known = new Known(origin, in.readText());
            known.rejected = in.readLong() == 1;
            return known;
        }
    }

    private final AbstractStreamOperator<?> host;
    private final String table;
    private final Rows rows;
    private final StoredKeys keys;
    private final UnionState state;

    /** A truncate comes once for each key group. This is the copy that counts. */
    private final Bytes ownKey;

    /** The last one of each shard in each partition. Every subtask has the same. */
    private final Map<Long, List<Known>> byShard = new HashMap<>();

    /** Whether one of them names no table, and so may be about any row. */
    private boolean anyUnnamed;

    /** How many each partition has delivered. */
    private final Map<Integer, Long> counts = new HashMap<>();

    /** The sweeps that are yet to end: none, one, or another one behind it. */
    private int sweeps;

    private @Nullable WatermarkEvent lastWatermark;

    Truncates(
            AbstractStreamOperator<?> host,
            StateInitializationContext context,
            String table,
            Rows rows,
            StoredKeys keys)
            throws Exception {
        this.host = host;
        this.table = table;
        this.rows = rows;
        this.keys = keys;
        KeyGroups groups = KeyGroups.of(host);
        this.ownKey = KeyedRecord.keysOfAllGroups(groups.count()).get(groups.first());
        this.state = new UnionState(context, FORMAT);
        for (ByteReader stored : state.restored()) {
            sweeps = Math.max(sweeps, stored.readInt());
            for (int left = stored.readInt(); left > 0; left--) {
                counts.put(stored.readInt(), stored.readLong());
            }
            while (stored.hasMore()) {
                Known next = Known.read(stored);
                List<Known> ofShard = ofShard(next.stamp);
                ofShard.stream()
                        .filter(same -> same.stamp.equals(next.stamp))
                        .findAny()
                        .ifPresentOrElse(
                                same -> same.rejected |= next.rejected, () -> ofShard.add(next));
            }
        }
    }

    private List<Known> ofShard(RowStamp truncate) {
        anyUnnamed |= !truncate.namesTable();
        return byShard.computeIfAbsent(truncate.shard(), unused -> new ArrayList<>());
    }

    private List<Known> all() {
        return byShard.values().stream().flatMap(List::stream).toList();
    }

    /** For a table that is read again, whose truncates come again too. */
    void forget() {
        byShard.clear();
        sweeps = 0;
    }

    /** Takes one copy of a truncate, and says whether it is the one that counts. */
    boolean take(Bytes key, TruncateEvent truncate) {
        if (!key.equals(ownKey)) {
            return false;
        }
        Known next = new Known(counted(truncate.origin()), truncate.record());
        int split = next.stamp.order().split();
        counts.merge(split, 1L, Long::sum);
        List<Known> known = ofShard(next.stamp);
        // A tool that replays its log repeats an older truncate behind a newer one.
        known.removeIf(
                earlier ->
                        earlier.stamp.order().split() == split
                                && earlier.stamp.under(next.stamp) == Fate.REMOVED);
        known.add(next);
        sweeps = keys.isOpen() ? 2 : 1;
        if (KeyGroups.of(host).first() == 0) {
            JobWarnings.raise(
                    host.getRuntimeContext().getJobInfo().getJobId(),
                    "%s: the source of table '%s' was truncated, so the rows that this job has read of it are deleted."
                            .formatted(next.origin.position(), table));
        }
        return true;
    }

    private Origin counted(Origin origin) {
        SourceOrder order = origin.order();
        Long count = order == null ? null : counts.get(order.split());
        return order == null || count == null ? origin : origin.withOrder(order.after(count));
    }

    /** The change as it is to be stored and sent on. Null if a truncate has removed its row. */
    @Nullable Change admit(Change change) {
        if (counts.isEmpty()) {
            return change;
        }
        Origin origin = counted(change.origin());
        RowStamp stamp = RowStamp.of(origin);
        if (stamp != null && change.after() != null && remover(stamp) != null) {
            return null;
        }
        return new Change(
                change.before(),
                change.after(),
                change.snapshot(),
                origin,
                isSweeping() ? Clocks.NONE : change.clocks(),
                change.unchanged());
    }

    /** The origin of a truncate that has removed a row with this stamp, if there is one. */
    @Nullable Origin remover(@Nullable RowStamp row) {
        if (byShard.isEmpty()) {
            return null;
        }
        Known doubtful = null;
        for (Known truncate :
                row == null || !row.namesTable() || anyUnnamed
                        ? all()
                        : byShard.getOrDefault(row.shard(), List.of())) {
            Fate fate = row == null ? Fate.IN_DOUBT : row.under(truncate.stamp);
            if (fate == Fate.REMOVED) {
                return truncate.origin;
            }
            doubtful = fate == Fate.IN_DOUBT && !truncate.rejected ? truncate : doubtful;
        }
        if (doubtful != null) {
            doubtful.rejected = true;
            rows.report(
                    Reject.malformed(
                            table, doubtful.origin, doubt(row, doubtful), doubtful.record));
        }
        return null;
    }

    private String doubt(@Nullable RowStamp row, Known truncate) {
        String start = "the table was truncated, but some rows may stay: ";
        if (row == null) {
            return start
                    + "they came without an envelope, or before this job noted where its rows come from. Start with --resnapshot %s, which mends the latter"
                            .formatted(table);
        }
        return start
                + (row.shard() != truncate.stamp.shard()
                        ? "their messages or this one name no table"
                        : "no time or log position in their messages puts them before or after it")
                + ". Put a new snapshot in place of these messages, and start with --resnapshot "
                + table;
    }

    boolean isSweeping() {
        return sweeps > 0;
    }

    /** Looks at one key. False if there is nothing to do. */
    boolean step() throws Exception {
        if (!isSweeping()) {
            return false;
        }
        Bytes key = keys.next();
        if (key == null) {
            sweeps--;
        } else {
            rows.removeIfTruncated(key);
        }
        return true;
    }

    /** During a sweep no clock moves and no snapshot ends, so that no delete comes too late. */
    WatermarkEvent withhold(WatermarkEvent watermark) {
        WatermarkEvent last = lastWatermark;
        SnapshotPhase lastPhase = last == null ? SnapshotPhase.NONE : last.snapshot();
        lastWatermark =
                !isSweeping()
                        ? watermark
                        : new WatermarkEvent(
                                watermark.sender(),
                                watermark.shares(),
                                watermark.totalShares(),
                                watermark.wholeTable(),
                                watermark.snapshot() == SnapshotPhase.ENDED
                                        ? lastPhase
                                        : watermark.snapshot(),
                                last == null ? Clocks.NONE : last.clocks(),
                                watermark.isWatermark(),
                                last == null ? EarlyFireTimes.NONE : last.early());
        return lastWatermark;
    }

    void save() throws Exception {
        state.store(
                out -> {
                    out.writeLong(Math.min(sweeps, 1)).writeLong(counts.size());
                    counts.forEach((split, count) -> out.writeLong(split).writeLong(count));
                    all().forEach(truncate -> truncate.write(out));
                });
    }

    @Override
    public void close() {
        keys.close();
    }
}
