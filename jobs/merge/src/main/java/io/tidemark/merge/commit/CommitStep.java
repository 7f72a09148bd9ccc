package io.tidemark.merge.commit;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.SharedState;
import io.tidemark.common.runtime.Step;
import io.tidemark.merge.store.Batch;
import io.tidemark.merge.store.Dialect;
import io.tidemark.merge.store.Ledger;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.Strategy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Stores each checkpoint's batches in that checkpoint, and merges them once it has completed. After
 * a restore it first merges those that the ledger does not have yet.
 */
final class CommitStep extends Step<Batch, Batch> implements Definition.Holder {
    private static final long serialVersionUID = 1L;
    private static final StoredFormat COMMITS = new StoredFormat("merge commits", 1);
    private static final StoredFormat LOAD_VERSION = new StoredFormat("merge load version", 1);
    private static final String STRATEGY = "'strategy'";
    private static final Duration LONGEST_UNTIDY = Duration.ofMinutes(30);

    private final Dialect dialect;
    private final boolean replaysIfBehind;

    private transient SharedState commits;
    private transient SharedState loadVersion;
    private transient Committer committer;
    private transient Counter rejects;
    private transient List<Batch> arrived;
    private transient NavigableMap<Long, Commit> pending;
    private transient Set<UUID> liveAttempts;
    private transient @Nullable Long firstCheckpoint;
    private transient Deadline nextTidying;
    private transient boolean inputEnded;

    CommitStep(Dialect dialect, boolean replaysIfBehind) {
        this.dialect = dialect;
        this.replaysIfBehind = replaysIfBehind;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        arrived = new ArrayList<>();
        pending = new TreeMap<>();
        liveAttempts = new HashSet<>();
        nextTidying = Deadline.now();
        guardDefinition(context);
        commits = new SharedState(context, COMMITS);
        loadVersion = new SharedState(context, LOAD_VERSION);
        committer = new Committer(dialect);
        rejects = getMetricGroup().counter(Rejects.METRIC_IN_DATABASES);
        Optional<ByteReader> restored = commits.restored().stream().findFirst();
        if (restored.isEmpty()) {
            committer.startAfresh();
            return;
        }
        ByteReader in = restored.get();
        // State without a version is in step or behind only if the ledger still has its commit.
        long version =
                loadVersion.restored().stream()
                        .findFirst()
                        .map(ByteReader::readLong)
                        .orElse(Long.MAX_VALUE);
        Ledger.Entry known =
                in.readNull() ? null : new Ledger.Entry(UUID.fromString(in.readText()), version);
        List<Commit> unconfirmed = new ArrayList<>();
        while (in.hasMore()) {
            unconfirmed.add(Commit.read(in));
        }
        committer.resume(known, unconfirmed, replaysIfBehind);
    }

    private void guardDefinition(StateInitializationContext context) throws Exception {
        Map<String, String> restored = definition().guard(context);
        if (!restored.isEmpty() && !restored.containsKey(STRATEGY)) {
            // State that does not name its strategy is that of an upsert.
            definition().demandFit(Map.of(STRATEGY, Strategy.UPSERT.toString()));
        }
    }

    @Override
    public Definition definition() {
        MergeTarget target = dialect.target();
        return new Definition("the writer of '" + target.shape().name() + "'", target.writer())
                .with(Definition.TABLE, target.table().toString())
                .with("PRIMARY KEY", String.join(", ", target.shape().keyNames()))
                .with(STRATEGY, target.strategy().toString());
    }

    @Override
    protected void process(Batch batch) {
        liveAttempts.add(batch.attempt());
        if (batch.rows() > 0) {
            arrived.add(batch);
        }
    }

    @Override
    public void finish() throws Exception {
        super.finish();
        inputEnded = true;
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
        Optional<Ledger.Entry> known = committer.lastCommitted();
        loadVersion.store(out -> out.writeLong(known.map(Ledger.Entry::version).orElse(0L)));
        commits.store(
                out -> {
                    known.ifPresentOrElse(
                            entry -> out.writeText(entry.id().toString()), out::writeNull);
                    pending.values().forEach(commit -> commit.write(out));
                });
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        while (!pending.isEmpty() && pending.firstKey() <= checkpointId) {
            committer.commit(pending.pollFirstEntry().getValue());
        }
        long rejected = committer.takeRejectedRows();
        rejects.inc(rejected);
        getRuntimeContext().getLongCounter(Rejects.COUNT_IN_DATABASES).add(rejected);
        // By now every writer of this run has reported, so any other attempt's rows are orphans.
        if (firstCheckpoint != null
                && checkpointId >= firstCheckpoint
                && !nextTidying.hasTimeLeft()) {
            committer.tidy(liveAttempts);
            MergeTarget target = dialect.target();
            nextTidying =
                    Deadline.fromNow(
                            Collections.min(
                                    List.of(
                                            target.history().dividedBy(10),
                                            target.ledgerHistory().dividedBy(10),
                                            LONGEST_UNTIDY)));
        }
        if (inputEnded && arrived.isEmpty() && pending.isEmpty()) {
            committer.dropStage();
            nextTidying = Deadline.fromNow(Duration.ofDays(365));
        }
    }

    @Override
    public void close() throws Exception {
        // A broken connection fails to close, and Flink ends the TaskManager if a close throws.
        IOUtils.closeQuietly(committer);
        super.close();
    }
}
