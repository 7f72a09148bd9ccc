package io.tidemark.common.normalize;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.IndexEvent;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.change.TruncateEvent;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.format.message.MessageWriter;
import io.tidemark.common.metrics.StreamCounter;
import io.tidemark.common.metrics.StreamMetrics;
import io.tidemark.common.metrics.StreamStatistics;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.runtime.Pacer;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.ReconcileStage;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.state.UnionState;
import io.tidemark.common.syntax.StreamOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.TreeMap;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The key index: holds the current row of each key, and gives every change its true before-image.
 * So a repeated change, a missing before-image and a delete that carries only the key all leave the
 * right table. A change that alters nothing is skipped, and so is one with an outdated {@link
 * RowVersions version}.
 *
 * <p>If all readers are streams that free their state, a row is freed when they all have. The
 * delete of an unknown key may then be that of a freed row, and is rejected as expired unless its
 * own time rules that out.
 *
 * <p>Behind an exact topic it is <i>dormant</i>, and holds nothing until an {@link IndexEvent}
 * wakes it.
 *
 * <p>An {@link IndexRepair} steps in when the table is read again, or gains readers, and {@link
 * Truncates} when another tool says that it was truncated.
 */
public final class ChangelogNormalizeOperator extends ExpiringOperator implements Truncates.Rows {
    private static final Logger LOG = LoggerFactory.getLogger(ChangelogNormalizeOperator.class);
    private static final String UID = "/key-index";
    private static final StoredFormat LAYOUTS = new StoredFormat("key index layouts", 1);
    private static final StoredFormat EXTENT = new StoredFormat("key index extent", 1);

    private static final StoredFormat DORMANCY = new StoredFormat("key index dormancy", 1);

    private final TableShape table;
    private final IndexReaders readers;
    private final TreeMap<String, StreamOptions> streams;

    /** Negative if the table has none. */
    private final int versionColumn;

    private transient @Nullable RowVersions versions;
    private transient UnchangedValues unchanged;
    private transient RowLayouts layouts;
    private transient IndexRepair repair;
    private transient Truncates truncates;
    private transient Pacer pacer;
    private transient boolean inputEnded;

    private transient Counter repeats;
    private transient Counter outdated;
    private transient Map<String, StreamMetrics> meters;
    private transient UnionState extent;
    private transient boolean freedAny;
    private transient UnionState dormancy;
    private transient boolean dormant;

    ChangelogNormalizeOperator(
            TableShape table,
            OptionalInt versionColumn,
            Map<String, StreamOptions> streams,
            List<StreamRetention> retentions,
            IndexReaders readers,
            String jobName) {
        super(signatureOf(table, readers.getsAllRows(), jobName), retentions);
        this.readers = readers;
        this.table = table;
        this.versionColumn = versionColumn.orElse(-1);
        this.streams = new TreeMap<>(streams);
    }

    private static StateSignature signatureOf(
            TableShape table, boolean getsAllRows, String jobName) {
        StateSignature.EditRule convertible =
                stored ->
                        RowLayouts.of(
                                        List.of(Clause.COLUMNS.in(stored)),
                                        Clause.PRIMARY_KEY.in(stored),
                                        table,
                                        getsAllRows)
                                .isPresent();
        return ReconcileStage.keptIn(new StateSignature("table '" + table.name() + "'", jobName))
                .withEditable(Clause.COLUMNS, RowLayouts.columnsOf(table), convertible)
                .withEditable(Clause.PRIMARY_KEY, RowLayouts.keyOf(table), convertible);
    }

    /**
     * Adds the index behind a shuffle by key.
     *
     * @param streams the streams that read the table; a change that is dropped here counts in their
     *     metrics
     * @param retentions the same streams, or none if any reader needs the rows for ever
     */
    public static SingleOutputStreamOperator<Event> index(
            DataStream<Event> changes,
            TableShape table,
            OptionalInt versionColumn,
            Map<String, StreamOptions> streams,
            List<StreamRetention> retentions,
            IndexReaders readers,
            String jobName,
            String uid) {
        return new ChangelogNormalizeOperator(
                        table, versionColumn, streams, retentions, readers, jobName)
                .after(KeyRouter.shuffle(changes, table, uid), uid + UID, EventSerializer.TYPE);
    }

    public static boolean isUid(String uid) {
        return uid.endsWith(UID);
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);

        List<String> addedColumns = restoreLayouts(new UnionState(context, LAYOUTS));
        versions = versionColumn < 0 ? null : new RowVersions(table.rowType(), versionColumn);
        unchanged = new UnchangedValues(table);
        repeats = getMetricGroup().counter("repeatsSkipped");
        outdated = getMetricGroup().counter("olderVersionsSkipped");
        meters = new HashMap<>();
        for (String stream : streams.keySet()) {
            meters.put(stream, new StreamMetrics(this, context, stream));
        }
        extent = new UnionState(context, EXTENT);
        byte[] highest = new byte[0];
        for (ByteReader stored : extent.restored()) {
            byte[] key = stored.readBlock();
            highest = Arrays.compareUnsigned(key, highest) > 0 ? key : highest;
            freedAny |= stored.readLong() == 1;
        }
        values.assumeHighest(highest);
        dormancy = new UnionState(context, DORMANCY);
        dormant = dormancy.restored().stream().anyMatch(stored -> stored.readLong() == 1);
        getMetricGroup()
                .addGroup("table", table.name())
                .gauge("keyIndexDormant", () -> dormant ? 1L : 0L);
        repair =
                new IndexRepair(
                        this,
                        context,
                        table.name(),
                        readers,
                        layouts,
                        versions,
                        restoredClauses.isEmpty(),
                        freedAny);
        freedAny &= !repair.readsAgain();
        // The sources of earlier releases did not store their columns, and so miss the edit.
        if (!repair.readsAgain()
                && (!readers.sourceFillsAddedColumns() || repair.followsEarlierRelease())) {
            addedColumns.forEach(this::warnOfNulls);
        }
        truncates = new Truncates(this, context, table.name(), this, cursor());
        if (repair.startsReading()) {
            truncates.forget();
        }

        pacer = new Pacer(this, this::step);
        if (subtask() == 0 && context.isRestored()) {
            LOG.info(
                    "Restored the key index of table '{}' from checkpoint {}. Read again: {}."
                            + " Readers that get all rows: {}.",
                    table.name(),
                    context.getRestoredCheckpointId().orElse(0),
                    repair.readsAgain(),
                    repair.backfilled());
        }
    }

    private boolean step() throws Exception {
        // The rows that a replacement compares must stay as they are.
        return !dormant && ((!repair.isReplacing() && truncates.step()) || repair.step());
    }

    /** Returns the columns that this start adds. */
    @Initializer
    private List<String> restoreLayouts(UnionState state) throws Exception {
        String key = Clause.PRIMARY_KEY.in(restoredClauses);
        List<String> earlier = new ArrayList<>();
        for (ByteReader stored : state.restored().stream().limit(1).toList()) {
            while (stored.hasMore()) {
                earlier.add(stored.readText());
            }
        }
        RowLayouts all = RowLayouts.of(earlier, key, table, readers.getsAllRows()).orElseThrow();
        layouts = all;
        state.store(out -> all.lists().forEach(out::writeText));
        return all.lists().size() > earlier.size() ? all.addedTo(table) : List.of();
    }

    @Override
    protected void sendFirst() throws Exception {
        if (repair.isHolding()) {
            flush();
        }
    }

    /** Called ahead of each checkpoint, and of each freeing of expired rows. */
    @Override
    protected void announce(WatermarkEvent watermark) throws Exception {
        if (repair.isHolding() || truncates.isSweeping()) {
            noteActivity();
        }
        if (repair.isHolding()) {
            repair.announce(truncates.withhold(watermark));
        }
        if (watermark.snapshot() == SnapshotPhase.ENDED) {
            repair.endReading();
        }
        if (inputEnded) {
            pacer.runToEnd();
        } else {
            pacer.resume();
        }
        repair.flush(inputEnded);
        if (repair.isHolding()) {
            expiry.advance(Clocks.NONE);
        } else {
            super.announce(truncates.withhold(watermark));
        }
    }

    @Override
    public void finish() throws Exception {
        inputEnded = true;
        super.finish();
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        repair.completed(checkpointId);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        for (StreamMetrics meter : meters.values()) {
            meter.save();
        }
        repair.save(context.getCheckpointId());
        truncates.save();
        dormancy.store(out -> out.writeLong(dormant ? 1 : 0));
        (repair.isReplacing() ? ReconcileStage.GATHERING : ReconcileStage.DONE)
                .storeIn(signature());
        extent.store(out -> out.writeBlock(values.highest()).writeLong(freedAny ? 1 : 0));
    }

    @Override
    protected void truncate(Bytes key, TruncateEvent truncate) throws Exception {
        if (truncates.take(key, truncate)) {
            pacer.resume();
        }
    }

    @Override
    protected void index(Bytes key, IndexEvent event) throws Exception {
        Change seed = event.seed();
        if (seed == null) {
            dormant = event.kind() == IndexEvent.Kind.DORMANT;
        } else {
            store(key, entryAfter(seed, null), values.get(key) == null);
        }
    }

    @Override
    protected void pass(Bytes key, Change read) throws Exception {
        if (!dormant) {
            admit(key, read);
        } else if (Objects.equals(read.before(), read.after())) {
            skip(repeats);
        } else {
            emit(read);
        }
    }

    private void admit(Bytes key, Change read) throws Exception {
        Change change = truncates.admit(read);
        if (change == null) {
            skip(outdated);
            return;
        } else if (versions != null && truncates.isSweeping() && !repair.isReplacing()) {
            // The version of a row that is gone must not hold the new one back.
            removeIfTruncated(key);
        }
        normalize(key, change);
    }

    private void normalize(Bytes key, Change change) throws Exception {
        if (!change.unchanged().isEmpty()) {
            passFilled(key, change);
        } else if (!repair.takes(key, change)) {
            apply(key, change);
        }
    }

    private void passFilled(Bytes key, Change change) throws Exception {
        IndexEntry held = repair.newest(key);
        if (held != null
                && (!held.deleted() || (versions != null && versions.isOutdated(change, held)))) {
            normalize(key, unchanged.fill(change, held.row()));
        } else if (change.unchanged().stream().noneMatch(readers::anyUses)) {
            normalize(key, unchanged.fill(change, change.row()));
        } else {
            reject(unchanged.reject(change));
        }
    }

    @Nullable IndexEntry entryAt(Bytes key) throws Exception {
        byte[] stored = values.get(key);
        return stored == null ? null : IndexEntry.of(stored, layouts);
    }

    @Override
    public void removeIfTruncated(Bytes key) throws Exception {
        IndexEntry held = entryAt(key);
        if (held == null || (held.deleted() && held.stamp() == null)) {
            return;
        }
        Origin truncate = truncates.remover(held.stamp());
        if (truncate != null) {
            remove(key, truncate);
            values.put(key, null);
        }
    }

    boolean isTruncated(Change change) {
        return truncates.remover(RowStamp.of(change.origin())) != null;
    }

    @Override
    public void report(Reject reject) {
        reject(reject);
    }

    void send(Event event) {
        emit(event);
    }

    /** Deletes a row of which no delete was seen. So it may come back with its version. */
    void remove(Bytes key, Origin origin) throws Exception {
        IndexEntry held = entryAt(key);
        if (held != null && !held.deleted()) {
            repair.send(key, Change.of(held.row(), null, origin));
            values.put(key, null);
        }
    }

    void apply(Bytes key, Change change) throws Exception {
        IndexEntry held = entryAt(key);
        if (versions != null && held != null && versions.isOutdated(change, held)) {
            skip(outdated);
            return;
        }
        BinaryRowData before = held == null || held.deleted() ? null : held.row();
        BinaryRowData after = change.after();
        if (held == null && after == null && mayHaveBeenFreed(change)) {
            rejectAsExpired(change);
        } else if (Objects.equals(before, after)) {
            skip(repeats);
        } else {
            repair.send(key, change.withRows(before, after));
        }
        IndexEntry left = entryAfter(change, held);
        if (!Objects.equals(left, held)) {
            store(key, left, before == null);
        }
    }

    private void warnOfNulls(String column) {
        if (subtask() == 0) {
            JobWarnings.raise(
                    getRuntimeContext().getJobInfo().getJobId(),
                    "the added column '%s' of table '%s' is NULL in the rows that were read before, until they change. To fill it, start with --resnapshot %2$s."
                            .formatted(column, table.name()));
        }
    }

    private void skip(Counter cause) {
        cause.inc();
        meters.values().forEach(meter -> meter.figures().countIn(StreamCounter.SKIPPED));
    }

    private @Nullable IndexEntry entryAfter(Change change, @Nullable IndexEntry held) {
        if (change.after() != null) {
            return new IndexEntry(change.row(), false, RowStamp.of(change.origin()));
        }
        IndexEntry tombstone = versions == null ? null : versions.tombstone(change.row(), held);
        return tombstone == null ? null : tombstone.from(change.origin());
    }

    private void store(Bytes key, @Nullable IndexEntry entry, boolean isNew) throws Exception {
        values.put(key, entry == null ? null : entry.toBytes(layouts));
        if (entry != null && isNew) {
            long dueMs = expiry.dueMs(entry.row());
            // A tombstone without a time cannot tell when the versions before it have expired.
            if (!entry.deleted() || dueMs != Clocks.UNSET) {
                expiry.watch(key, dueMs);
            }
        }
    }

    private boolean mayHaveBeenFreed(Change delete) throws Exception {
        long dueMs = expiry.dueMs(delete.row());
        // An edit may have left no reader that could tell the row's time.
        return dueMs == Clocks.UNSET ? freedAny : expiry.isDueBy(dueMs, delete.clocks());
    }

    private void rejectAsExpired(Change delete) {
        for (Map.Entry<String, StreamOptions> stream : streams.entrySet()) {
            StreamOptions options = stream.getValue();
            StreamStatistics figures = requireNonNull(meters.get(stream.getKey())).figures();
            if (options.ignoreDeleteAfterMs() != null || options.ignoreUpdate()) {
                figures.countIn(StreamCounter.SKIPPED);
            } else {
                figures.countIn(StreamCounter.EXPIRED);
                figures.add(StreamCounter.LATE, 1);
                reject(
                        new Reject(
                                Reject.Reason.EXPIRED,
                                table.name(),
                                stream.getKey(),
                                delete.origin().position(),
                                "it deletes a row that is not held, and the windows of such rows"
                                        + " are final",
                                new MessageWriter(table).toText(delete)));
            }
        }
    }

    @Override
    protected long dueMs(byte[] value) throws Exception {
        return expiry.dueMs(IndexEntry.of(value, layouts).row());
    }

    @Override
    protected void onFreed() {
        freedAny = true;
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAllQuietly(repair, truncates);
        super.close();
    }
}
