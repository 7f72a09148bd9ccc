package io.tidemark.common.reconcile;

import io.tidemark.common.change.Change;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.flink.KeyCursor;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.KeyGroups;
import io.tidemark.common.runtime.KeyedBytes;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.state.UnionState;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.function.IntPredicate;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Brings a key index or a sink to the rows of a table that comes again, by a {@link Reconciler} for
 * each key group. The rows may come with their history, so they are gathered until they are
 * complete. Then the difference is sent in steps, between which changes, checkpoints and rescales
 * may come.
 *
 * <p>Say the target holds 1=a, 2=b and 3=c, and 1=x, 1=a, 2=d and 4=e come. It gets the delete of
 * 3, and then 2=d and 4=e. Deletes go first, since a database may take two keys for one.
 */
public final class TableReplacement implements AutoCloseable {
    /**
     * What holds the old rows. Meanwhile they may change only by a change that it {@link #takes}
     * too.
     */
    public interface Target {
        /** Lists the keys that it holds. Null after the last, and then it starts afresh. */
        @Nullable Bytes nextKey() throws Exception;

        /** Empty if the key has no row. */
        OptionalLong digestAt(Bytes key) throws Exception;

        long digestOf(BinaryRowData row);

        /** Learns that it has this row already. */
        void confirm(Bytes key, Change row) throws Exception;

        /** Takes an upsert or a delete, which may turn out to change nothing. */
        void write(Bytes key, Change change) throws Exception;

        /** Deletes a row that has not come again, if it still has it. */
        void remove(Bytes key) throws Exception;

        /** Stores a gathered insert, or a tombstone as a delete. */
        byte[] toBytes(Change gathered);

        Change fromBytes(byte[] stored);
    }

    /**
     * Folds the next change of a key into the last: an insert, a tombstone as a delete, or null.
     */
    public interface Versions {
        @Nullable Change standing(@Nullable Change last, Change next);
    }

    /** In their order. The names are stored. */
    private enum Stage {
        GATHERING,
        /** The reconciler learns the target's rows. */
        LISTING,
        /** Its pass meets the gathered rows, and those that differ are put aside. */
        COMPARING,
        DELETING,
        WRITING,
        DONE
    }

    private static final StoredFormat FORMAT = new StoredFormat("table replacement", 1);

    private final AbstractStreamOperator<?> host;
    private final Target target;
    private final @Nullable Versions versions;
    private final KeyGroups groups;
    private final List<Bytes> groupKeys;
    private final UnionState state;
    private final KeyedBytes gathered;
    private final KeyedBytes differing;
    private final KeyCursor gatheredKeys;
    private final KeyCursor differingKeys;
    private final MapState<Bytes, byte[]> digests;

    /** By key group. Those of other subtasks stay as they were restored. */
    private final Stage[] stages;

    /** The lowest of this subtask's. Steps work on the groups that are in it. */
    private Stage stage = Stage.DONE;

    /** Keys come by group, so one reconciler at a time is on the heap. */
    private @Nullable Reconciler reconciler;

    private int reconcilerGroup;
    private int sweepingGroup;

    /** Keys that the reconciler has forgotten, and the target has yet to delete. */
    private final Queue<Bytes> swept = new ArrayDeque<>();

    /** Without {@code versions}, the last change of a key stands. */
    public TableReplacement(
            AbstractStreamOperator<?> host,
            StateInitializationContext context,
            Target target,
            @Nullable Versions versions)
            throws Exception {
        this.host = host;
        this.target = target;
        this.versions = versions;
        this.groups = KeyGroups.of(host);
        this.sweepingGroup = groups.first();
        this.groupKeys = KeyedRecord.keysOfAllGroups(groups.count());
        this.state = new UnionState(context, FORMAT);
        this.gathered = new KeyedBytes(host, context, "rows read again");
        this.differing = new KeyedBytes(host, context, "rows that differ");
        this.gatheredKeys = gathered.cursor();
        this.differingKeys = differing.cursor();
        this.digests =
                context.getKeyedStateStore()
                        .getMapState(
                                new MapStateDescriptor<>(
                                        "digests",
                                        BytesSerializer.INSTANCE,
                                        BytePrimitiveArraySerializer.INSTANCE));
        this.stages = new Stage[groups.count()];
        Arrays.fill(stages, Stage.DONE);
        for (ByteReader stored : state.restored()) {
            while (stored.hasMore()) {
                stages[stored.readInt()] = Stage.valueOf(stored.readText());
            }
        }
        findStage();
    }

    /** Starts to gather, and drops what an unfinished replacement has left. Only at the start. */
    public void start() throws Exception {
        gathered.clear();
        differing.clear();
        for (Bytes key : groupKeys.subList(groups.first(), groups.last() + 1)) {
            host.setCurrentKey(key);
            digests.clear();
        }
        resumeGathering(group -> true);
    }

    /** For state that was stored without stages, in which these key groups were gathering. */
    public void resumeGathering(IntPredicate unfinished) {
        for (int group = 0; group < stages.length; group++) {
            stages[group] = unfinished.test(group) ? Stage.GATHERING : stages[group];
        }
        findStage();
    }

    private void findStage() {
        stage =
                groups.own()
                        .mapToObj(group -> stages[group])
                        .min(Comparator.naturalOrder())
                        .orElseThrow();
    }

    public boolean isRunning() {
        return stage != Stage.DONE;
    }

    /** Whether it runs here, or ran in another subtask when the state was saved. */
    public boolean isRunningAnywhere() {
        return Arrays.stream(stages).anyMatch(each -> each != Stage.DONE);
    }

    public boolean isGathering() {
        return stage == Stage.GATHERING;
    }

    /** Says that all rows have come. */
    public void endGathering() {
        if (isGathering()) {
            advance(Stage.LISTING);
        }
    }

    private Stage stageOf(Bytes key) {
        return isRunning() ? stages[groups.groupOf(key)] : Stage.DONE;
    }

    /** Whether the target's row of this key is known to be current, unless one {@link #waits}. */
    public boolean trustsTarget(Bytes key) {
        return stageOf(key).compareTo(Stage.COMPARING) >= 0;
    }

    /** The newest change of a key that the target has not got. */
    public @Nullable Change waits(Bytes key) throws Exception {
        if (stageOf(key) == Stage.DONE) {
            return null;
        }
        byte[] stored = trustsTarget(key) ? differing.get(key) : null;
        stored = stored == null ? gathered.get(key) : stored;
        return stored == null ? null : target.fromBytes(stored);
    }

    /** Offers it a change. If false, the key is up to date, and the caller passes the change on. */
    public boolean takes(Bytes key, Change change) throws Exception {
        Stage now = stageOf(key);
        if (now == Stage.DONE) {
            return false;
        } else if (now == Stage.WRITING) {
            write(key);
            return false;
        }
        Change standing =
                versions != null
                        ? versions.standing(waits(key), change)
                        : change.after() == null ? null : change.withRows(null, change.after());
        if (!trustsTarget(key)) {
            gathered.put(key, standing == null ? null : target.toBytes(standing));
            return true;
        }
        gathered.put(key, null);
        if (standing != null && standing.after() != null) {
            differing.put(key, target.toBytes(standing));
        } else {
            differing.put(key, null);
            target.write(key, standing == null ? change : standing);
        }
        return true;
    }

    /** Works on one key. False if it is done, or still gathers. */
    public boolean step() throws Exception {
        switch (stage) {
            case GATHERING, DONE -> {
                return false;
            }
            case LISTING -> listNext();
            case COMPARING -> compareNext();
            case DELETING -> deleteNext();
            case WRITING -> writeNext();
        }
        return true;
    }

    private void listNext() throws Exception {
        Bytes key = target.nextKey();
        if (key == null) {
            for (int group : groupsInStage()) {
                reconcilerOf(group).begin();
            }
            advance(Stage.COMPARING);
        } else if (stageOf(key) == Stage.LISTING) {
            OptionalLong digest = target.digestAt(key);
            if (digest.isPresent()) {
                reconcilerOf(groups.groupOf(key)).note(key, digest.getAsLong());
            }
        }
    }

    private void compareNext() throws Exception {
        Bytes key = gatheredKeys.next();
        if (key == null) {
            for (int group : groupsInStage()) {
                reconcilerOf(group).end();
            }
            advance(Stage.DELETING);
            return;
        }
        byte[] stored = gathered.get(key);
        if (stored == null) {
            return;
        }
        gathered.put(key, null);
        Change change = target.fromBytes(stored);
        Reconciler known = reconcilerOf(groups.groupOf(key));
        if (change.after() == null) {
            // The tombstone has the version that the target must remember.
            known.noteGone(key);
            target.write(key, change);
        } else if (known.hasRow(key)
                && known.note(key, target.digestOf(change.row())) == Reconciler.Verdict.SAME) {
            target.confirm(key, change);
        } else {
            differing.put(key, stored);
        }
    }

    private void deleteNext() throws Exception {
        if (!swept.isEmpty()) {
            deleteSwept();
            return;
        }
        while (sweepingGroup <= groups.last() && stages[sweepingGroup] != Stage.DELETING) {
            sweepingGroup++;
        }
        if (sweepingGroup > groups.last()) {
            advance(Stage.WRITING);
            return;
        }
        Reconciler known = reconcilerOf(sweepingGroup);
        if (known.isSweeping()) {
            swept.addAll(known.sweep());
        } else {
            known.clear();
            reconciler = null;
            sweepingGroup++;
        }
    }

    private void deleteSwept() throws Exception {
        Bytes key = swept.remove();
        // A row that came after the pass began was not met, and waits to be written.
        if (differing.get(key) == null) {
            target.remove(key);
        }
    }

    private void writeNext() throws Exception {
        Bytes key = differingKeys.next();
        if (key == null) {
            advance(Stage.DONE);
        } else {
            write(key);
        }
    }

    private void write(Bytes key) throws Exception {
        byte[] stored = differing.get(key);
        if (stored != null) {
            differing.put(key, null);
            target.write(key, target.fromBytes(stored));
        }
    }

    private int[] groupsInStage() {
        return groups.own().filter(group -> stages[group] == stage).toArray();
    }

    private void advance(Stage next) {
        for (int group : groupsInStage()) {
            stages[group] = next;
        }
        findStage();
    }

    private Reconciler reconcilerOf(int group) throws Exception {
        if (reconciler == null || reconcilerGroup != group) {
            flushReconciler();
            reconcilerGroup = group;
            reconciler =
                    new Reconciler(
                            () -> {
                                host.setCurrentKey(groupKeys.get(group));
                                return digests;
                            });
        }
        return reconciler;
    }

    private void flushReconciler() throws Exception {
        if (reconciler != null) {
            reconciler.flush();
        }
    }

    /** Must come before each checkpoint's barrier is sent on. It may send the target some rows. */
    public void flush() throws Exception {
        while (!swept.isEmpty()) {
            deleteSwept();
        }
    }

    /** Must come in each checkpoint. */
    public void save() throws Exception {
        flushReconciler();
        state.store(
                out ->
                        groups.own()
                                .filter(group -> stages[group] != Stage.DONE)
                                .forEach(
                                        group ->
                                                out.writeLong(group)
                                                        .writeText(stages[group].name())));
    }

    @Override
    public void close() {
        gatheredKeys.close();
        differingKeys.close();
    }
}
