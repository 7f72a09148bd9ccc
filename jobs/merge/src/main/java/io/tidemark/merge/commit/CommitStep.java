package io.tidemark.merge.commit;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.SharedState;
import io.tidemark.common.runtime.Step;
import io.tidemark.merge.postgres.Committer;
import io.tidemark.merge.postgres.MergeTarget;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Stores each checkpoint's batches in that checkpoint, and merges them once it has completed. After
 * a restore it first merges those that the ledger does not have yet.
 */
final class CommitStep extends Step<Batch, Batch> {
    private static final long serialVersionUID = 1L;
    private static final StoredFormat FORMAT = new StoredFormat("merge commits", 1);

    private final MergeTarget target;
    private final boolean replaysIfBehind;

    private transient SharedState state;
    private transient Committer committer;
    private transient List<Batch> arrived;
    private transient NavigableMap<Long, Commit> pending;
    private transient Set<UUID> liveAttempts;
    private transient @Nullable Long firstCheckpoint;
    private transient boolean sweptStage;

    CommitStep(MergeTarget target, boolean replaysIfBehind) {
        this.target = target;
        this.replaysIfBehind = replaysIfBehind;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        arrived = new ArrayList<>();
        pending = new TreeMap<>();
        liveAttempts = new HashSet<>();
        new Definition("the writer of '" + target.shape().name() + "'", target.writer())
                .with("'table-name'", target.table().toString())
                .with("PRIMARY KEY", String.join(", ", target.shape().keyNames()))
                .guard(context);
        state = new SharedState(context, FORMAT);
        committer = new Committer(target);
        Optional<ByteReader> restored = state.restored().stream().findFirst();
        if (restored.isEmpty()) {
            committer.startAfresh();
            return;
        }
        ByteReader in = restored.get();
        UUID lastCommitted = in.readNull() ? null : UUID.fromString(in.readText());
        List<Commit> unconfirmed = new ArrayList<>();
        while (in.hasMore()) {
            unconfirmed.add(Commit.read(in));
        }
        committer.resume(lastCommitted, unconfirmed, replaysIfBehind);
    }

    @Override
    protected void process(Batch batch) {
        liveAttempts.add(batch.attempt());
        if (batch.rows() > 0) {
            arrived.add(batch);
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        if (firstCheckpoint == null) {
            firstCheckpoint = context.getCheckpointId();
        }
        if (!arrived.isEmpty()) {
            pending.put(
                    context.getCheckpointId(), new Commit(UUID.randomUUID(), List.copyOf(arrived)));
            arrived.clear();
        }
        state.store(
                out -> {
                    committer
                            .lastCommitted()
                            .ifPresentOrElse(id -> out.writeText(id.toString()), out::writeNull);
                    pending.values().forEach(commit -> commit.write(out));
                });
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        while (!pending.isEmpty() && pending.firstKey() <= checkpointId) {
            committer.commit(pending.pollFirstEntry().getValue());
        }
        getRuntimeContext()
                .getLongCounter(Rejects.COUNT_IN_DATABASES)
                .add(committer.takeRejectedRows());
        // By now every writer of this run has reported, so any other attempt's rows are orphans.
        if (!sweptStage && firstCheckpoint != null && checkpointId >= firstCheckpoint) {
            committer.dropOrphans(liveAttempts);
            sweptStage = true;
        }
    }

    @Override
    public void close() throws Exception {
        // A broken connection fails to close, and Flink ends the TaskManager if a close throws.
        IOUtils.closeQuietly(committer);
        super.close();
    }
}
