package io.tidemark.common.normalize;

import io.tidemark.common.change.BackfillEvent;
import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.StoredOrigin;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.flink.StoredKeys;
import io.tidemark.common.reconcile.Reconciler;
import io.tidemark.common.reconcile.TableReplacement;
import io.tidemark.common.state.JobPart;
import io.tidemark.common.state.UnionState;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a start asks of a key index beside normalizing. If the table is read again, a {@link
 * TableReplacement} brings the index to the new rows, and its readers get the difference, beside
 * each change that is new to them. Readers that are added or rebuilt get every row, as a snapshot,
 * by a {@link Backfill}.
 *
 * <p>The readers concerned see no clock until all subtasks have finished. Otherwise one subtask
 * could make the rows of another late.
 */
final class IndexRepair implements TableReplacement.Target, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(IndexRepair.class);
    private static final StoredFormat ROW = new StoredFormat("row read again", 1);

    /** What earlier releases kept in place of a replacement's stages and a backfill's rounds. */
    private static final StoredFormat EARLIER = new StoredFormat("second reading", 1);

    private final ChangelogNormalizeOperator index;
    private final String table;
    private final RowLayouts layouts;
    private final TableReplacement replacement;
    private final Backfill backfill;
    private final SubtaskBarrier barrier;
    private final StoredKeys keys;
    private final boolean startsReading;
    private final boolean readsAgain;

    /** The readers that see no clock, and the others. */
    private final List<String> held;

    private final List<String> flowing;
    private boolean holding;
    private @Nullable WatermarkEvent sent;

    /**
     * @param isNew whether the index starts without state
     * @param freedAny whether it has freed expired rows
     */
    IndexRepair(
            ChangelogNormalizeOperator index,
            StateInitializationContext context,
            String table,
            IndexReaders readers,
            RowLayouts layouts,
            @Nullable RowVersions versions,
            boolean isNew,
            boolean freedAny)
            throws Exception {
        this.index = index;
        this.table = table;
        this.layouts = layouts;
        this.keys = index.cursor();
        this.barrier = new SubtaskBarrier(index);
        this.replacement =
                new TableReplacement(
                        index,
                        context,
                        this,
                        versions == null
                                ? null
                                : (last, next) ->
                                        versions.standing(
                                                last == null || index.isTruncated(last)
                                                        ? null
                                                        : last,
                                                next));
        List<String> all = readers.those(reader -> true);
        this.backfill = new Backfill(index, context, all);
        resumeEarlierRelease(new UnionState(context, EARLIER), all);
        List<String> added = readers.restoreAndFindAdded(context);
        startsReading = readers.reread().claim(context);
        if (startsReading) {
            replacement.start();
            backfill.add(isNew ? all : readers.restated(), group -> true);
        }
        readsAgain = replacement.isRunningAnywhere();
        if (readsAgain && !readers.reread().isAsked()) {
            throw new NonRecoverableException(
                    "table '%s' was being read again when this state was saved. Start with the same --rebuild or --resnapshot as then."
                            .formatted(table));
        } else if (!readsAgain && freedAny && !added.isEmpty()) {
            // An added reader would get only the unexpired rows, and compute old windows wrongly.
            JobPart lacking = JobPart.of(added.get(0)).orElseThrow();
            throw new NonRecoverableException(
                    "the key index of table '%s' has freed expired rows, so %s, which the edit adds, would lack them. Add --resnapshot %1$s to read the table again, or --from-now %3$s to do without them."
                            .formatted(table, lacking, lacking.flagName()));
        }
        backfill.add(added, group -> true);
        held = readsAgain ? all : backfill.readers();
        flowing = readers.those(reader -> !held.contains(reader));
        holding = readsAgain || !held.isEmpty();
    }

    private void resumeEarlierRelease(UnionState state, List<String> all) throws Exception {
        BitSet unfinished = new BitSet();
        List<String> awaiting = new ArrayList<>();
        for (ByteReader stored : state.restored()) {
            unfinished.or(BitSet.valueOf(stored.readBlock()));
            while (stored.hasMore()) {
                awaiting.add(stored.readText());
            }
        }
        replacement.resumeGathering(unfinished::get);
        backfill.add(all.stream().filter(awaiting::contains).toList(), unfinished::get);
        state.store(out -> out.writeBlock(new byte[0]));
    }

    /** Whether the job started with a second reading of the table ahead of it, or under way. */
    boolean readsAgain() {
        return readsAgain;
    }

    /** Whether a restored state is of a release that had no backfills. */
    boolean followsEarlierRelease() {
        return !backfill.wasStored();
    }

    /** Whether that reading begins with this start. */
    boolean startsReading() {
        return startsReading;
    }

    /** The readers that get all rows. */
    List<String> backfilled() {
        return backfill.readers();
    }

    /** While true, the index must free no row. */
    boolean isHolding() {
        return holding;
    }

    boolean isReplacing() {
        return replacement.isRunning();
    }

    /** The entry that the next change of a key replaces. */
    @Nullable IndexEntry newest(Bytes key) throws Exception {
        Change waiting = replacement.waits(key);
        if (waiting != null) {
            return new IndexEntry(waiting.row(), waiting.after() == null);
        }
        return replacement.trustsTarget(key) ? index.entryAt(key) : null;
    }

    /** Offers it a change. If false, all readers have the key's row, and the index goes on. */
    boolean takes(Bytes key, Change change) throws Exception {
        if (!holding) {
            return false;
        }
        boolean isHistory = change.snapshot() && replacement.isGathering();
        boolean passesAtOnce = change.after() == null && replacement.trustsTarget(key);
        if (replacement.takes(key, change)) {
            if (!isHistory && !passesAtOnce) {
                // The readers that go on get every version, and not only the last.
                index.apply(key, change);
            }
            return true;
        }
        sendRow(key, Origin.computed());
        return false;
    }

    /** Sends a normalized change to the readers that have the row which it replaces. */
    void send(Bytes key, Change change) throws Exception {
        if (!holding) {
            index.send(change);
            return;
        }
        List<String> lacking = backfill.lacking(key);
        sendTo(flowing, change);
        sendTo(
                lacking.isEmpty() ? held : held.stream().filter(r -> !lacking.contains(r)).toList(),
                change.withClocks(Clocks.NONE));
    }

    private void sendTo(List<String> readers, Event event) {
        if (!readers.isEmpty()) {
            index.send(new BackfillEvent(event, readers));
        }
    }

    private void sendRow(Bytes key, Origin origin) throws Exception {
        List<String> lacking = backfill.lacking(key);
        if (lacking.isEmpty()) {
            return;
        }
        IndexEntry entry = index.entryAt(key);
        if (entry != null && !entry.deleted()) {
            sendTo(lacking, new Change(null, entry.row(), true, origin, Clocks.NONE));
        }
        backfill.mark(key);
    }

    /** Stands in for the index's own watermark while it {@link #isHolding holds}. */
    void announce(WatermarkEvent watermark) {
        if (sent == null) {
            sendTo(
                    held,
                    new WatermarkEvent(
                            watermark.sender(),
                            watermark.shares(),
                            watermark.totalShares(),
                            true,
                            SnapshotPhase.RUNNING,
                            Clocks.NONE,
                            watermark.isWatermark(),
                            EarlyFireTimes.NONE));
        }
        if (!watermark.equals(sent)) {
            sent = watermark;
            sendTo(flowing, watermark);
        }
    }

    /** Says that the table has been read to its end. */
    void endReading() {
        replacement.endGathering();
    }

    /** Works on one key. False if there is nothing to do now. */
    boolean step() throws Exception {
        if (replacement.isRunning()) {
            return replacement.step();
        } else if (!backfill.isRunning()) {
            return backfill.tidy();
        }
        Bytes key = nextKey();
        if (key == null) {
            backfill.finish();
        } else {
            sendRow(key, Origin.computed());
        }
        return true;
    }

    private boolean hasFinished() {
        return !replacement.isRunning() && !backfill.isRunning();
    }

    /** Must come before each checkpoint's barrier. Lets the clocks go on, if that is due. */
    void flush(boolean inputEnded) throws Exception {
        replacement.flush();
        if (holding && hasFinished() && (inputEnded || barrier.haveAllFinished())) {
            holding = false;
            LOG.info("The key index of table '{}' has brought its readers up to date.", table);
        }
    }

    void save(long checkpointId) throws Exception {
        replacement.save();
        backfill.save();
        if (hasFinished()) {
            barrier.finishedBefore(checkpointId);
        }
    }

    void completed(long checkpointId) {
        barrier.completed(checkpointId);
    }

    @Override
    public @Nullable Bytes nextKey() throws Exception {

        return keys.next();
    }

    @Override
    public OptionalLong digestAt(Bytes key) throws Exception {
        IndexEntry entry = index.entryAt(key);
        return entry == null || entry.deleted()
                ? OptionalLong.empty()
                : OptionalLong.of(digestOf(entry.row()));
    }

    @Override
    public long digestOf(BinaryRowData row) {
        return Reconciler.digest(BinaryRows.toBytes(row));
    }

    @Override
    public void confirm(Bytes key, Change row) throws Exception {
        if (row.origin().order() == null) {
            sendRow(key, row.origin());
        } else {
            // Its stamp may be new.
            write(key, row);
        }
    }

    @Override
    public void write(Bytes key, Change change) throws Exception {
        if (change.after() != null && index.isTruncated(change)) {
            remove(key);
        } else {
            index.apply(key, change);
        }
        sendRow(key, change.origin());
    }

    @Override
    public void remove(Bytes key) throws Exception {
        index.remove(key, Origin.computed());
    }

    @Override
    public byte[] toBytes(Change gathered) {
        return StoredOrigin.write(gathered.origin(), ROW.writer())
                .writeBlock(
                        new IndexEntry(gathered.row(), gathered.after() == null)
                                .from(gathered.origin())
                                .toBytes(layouts))
                .toArray();
    }

    @Override
    public Change fromBytes(byte[] stored) {
        ByteReader in = ROW.reader(stored);
        Origin origin = StoredOrigin.read(in);
        IndexEntry entry = IndexEntry.of(in.readBlock(), layouts);
        if (entry.stamp() != null) {
            origin = origin.withOrder(entry.stamp().order());
        }
        return entry.deleted()
                ? Change.of(entry.row(), null, origin)
                : Change.of(null, entry.row(), origin);
    }

    @Override
    public void close() {
        keys.close();
        replacement.close();
        backfill.close();
    }
}
