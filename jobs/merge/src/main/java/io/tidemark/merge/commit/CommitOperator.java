package io.tidemark.merge.commit;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.connector.Provenance;
import io.tidemark.common.metrics.CaptureMetrics;
import io.tidemark.common.rejects.FirstRejects;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.runtime.OwnEpochs;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.state.UnionState;
import io.tidemark.merge.store.CommitLedger;
import io.tidemark.merge.store.CommitTarget;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.table.MergeTarget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Stores each checkpoint's staged batches in that checkpoint, and hands them to the {@link
 * IdempotentCommitter} once it has completed, and again after a restore. It has one subtask.
 */
public final class CommitOperator extends BaseOperator<StagedBatch, StagedBatch>
        implements StateSignature.Holder {
    private static final StoredFormat COMMITS = new StoredFormat("merge commits", 1);
    private static final StoredFormat LOAD_VERSION = new StoredFormat("merge load version", 1);
    private static final StoredFormat MIRROR_COMMITS = new StoredFormat("mirror commits", 1);
    private static final Duration RETRY_PERIOD = Duration.ofSeconds(2);
    private static final Duration LONGEST_UNTIDY = Duration.ofMinutes(30);

    private final CommitTarget dialect;
    private final boolean replaysIfBehind;
    private final @Nullable Provenance provenance;

    private transient UnionState commits;
    private transient UnionState loadVersion;
    private transient IdempotentCommitter committer;
    private transient Counter rejects;
    private transient List<StagedBatch> arrived;
    private transient NavigableMap<Long, Commit> pending;
    private transient Set<UUID> liveAttempts;
    private transient @Nullable Long firstCheckpoint;
    private transient Deadline nextTidying;
    private transient boolean inputEnded;
    private transient Map<String, String> stops;

    CommitOperator(CommitTarget dialect, boolean replaysIfBehind, @Nullable Provenance provenance) {
        this.provenance = provenance;
        this.dialect = dialect;
        this.replaysIfBehind = replaysIfBehind;
    }

    public static void after(
            DataStream<StagedBatch> batches,
            CommitTarget dialect,
            boolean replaysIfBehind,
            @Nullable Provenance provenance,
            String uid) {
        new CommitOperator(dialect, replaysIfBehind, provenance)
                .after(batches, uid + "/commit", StagedBatch.TYPE)
                .forceNonParallel()
                // If it were chained, as it would be at parallelism 1, its state would take the
                // writers' maximum parallelism and no longer fit after a rescale.
                .startNewChain();
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        arrived = new ArrayList<>();
        pending = new TreeMap<>();
        liveAttempts = new HashSet<>();
        nextTidying = Deadline.now();
        signature().guard(context);
        stops = new ConcurrentHashMap<>();
        commits = new UnionState(context, dialect.target().isMirror() ? MIRROR_COMMITS : COMMITS);
        loadVersion = new UnionState(context, LOAD_VERSION);
        committer =
                new IdempotentCommitter(
                        dialect,
                        provenance,
                        new OwnEpochs(
                                getRuntimeContext().getGlobalAggregateManager(),
                                getOperatorID().toHexString()));
        committer.onRefusal(new FirstRejects(getRuntimeContext().getJobInfo().getJobId())::note);
        rejects = getMetricGroup().counter(Rejects.METRIC_IN_DATABASES);
        Optional<ByteReader> restored = commits.restored().stream().findFirst();
        if (restored.isEmpty()) {
            committer.startAfresh();
            return;
        }
        ByteReader in = restored.get();
        long version = loadVersion.restored().get(0).readLong();
        CommitLedger.Entry known =
                in.readNull()
                        ? null
                        : new CommitLedger.Entry(UUID.fromString(in.readText()), version);
        committer.backlog().restore(in);
        List<Commit> unconfirmed = new ArrayList<>();
        while (in.hasMore()) {
            unconfirmed.add(Commit.read(in, dialect.target().isMirror()));
        }
        committer.resume(known, unconfirmed, replaysIfBehind);
    }

    @Override
    public void open() {
        if (dialect.target().isMirror()) {
            every(
                    RETRY_PERIOD,
                    () -> {
                        committer.backlog().retry();
                        showStops();
                        if (committer.backlog().isDue()) {
                            noteActivity();
                        }
                    });
        }
    }

    /** Under the metrics of a captured table, so that {@code status} shows them alike. */
    private void showStops() {
        committer
                .backlog()
                .stops()
                .forEach(
                        (table, cause) -> {
                            String before = stops.put(table, cause);
                            if (before == null) {
                                MetricGroup group =
                                        getMetricGroup()
                                                .addGroup(
                                                        CaptureMetrics.GROUP,
                                                        dialect.target().shape().name()
                                                                + "."
                                                                + table);
                                group.gauge(
                                        CaptureMetrics.STOPPED,
                                        () -> "".equals(stops.get(table)) ? 0 : 1);
                                group.gauge(
                                        CaptureMetrics.STOP_CAUSE,
                                        () -> stops.getOrDefault(table, ""));
                            }
                            if (!cause.equals(requireNonNullElse(before, ""))) {
                                JobWarnings.raise(
                                        getRuntimeContext().getJobInfo().getJobId(),
                                        "%s: the copy of table '%s' %s"
                                                .formatted(
                                                        dialect.target().database().declaredAt(),
                                                        table,
                                                        cause.isEmpty()
                                                                ? "goes on."
                                                                : "has stopped, and its changes"
                                                                        + " wait: "
                                                                        + cause));
                            }
                        });
    }

    @Override
    public StateSignature signature() {
        MergeTarget target = dialect.target();
        // Spelt out, since these texts are stored and a toString may be reworded.
        String schema = target.table().schema();
        return new StateSignature("the writer of '" + target.shape().name() + "'", target.writer())
                .with(Clause.TABLE, (schema == null ? "" : schema + ".") + target.table().table())
                .with(Clause.PRIMARY_KEY, String.join(", ", target.shape().keyNames()))
                .with(Clause.STRATEGY, target.strategy().name().toLowerCase(Locale.ROOT));
    }

    @Override
    protected void process(StagedBatch batch) {
        liveAttempts.add(batch.attempt());
        if (batch.rows() > 0 || batch.table() != null) {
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
        if (!arrived.isEmpty() || (pending.isEmpty() && committer.backlog().isDue())) {
            pending.put(
                    context.getCheckpointId(), new Commit(UUID.randomUUID(), List.copyOf(arrived)));
            arrived.clear();
        }
        Optional<CommitLedger.Entry> known = committer.lastCommitted();
        loadVersion.store(out -> out.writeLong(known.map(CommitLedger.Entry::version).orElse(0L)));
        commits.store(
                out -> {
                    known.ifPresentOrElse(
                            entry -> out.writeText(entry.id().toString()), out::writeNull);
                    committer.backlog().write(out);
                    pending.values().forEach(commit -> commit.write(out));
                });
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        while (!pending.isEmpty() && pending.firstKey() <= checkpointId) {
            committer.commit(pending.pollFirstEntry().getValue());
        }
        showStops();
        long rejected = committer.takeRejectedRows();
        rejects.inc(rejected);
        getRuntimeContext().getLongCounter(Rejects.COUNT_IN_DATABASES).add(rejected);
        // By now every writer of this run has reported, so any other attempt's rows are orphans.
        if (firstCheckpoint != null
                && checkpointId >= firstCheckpoint
                && !nextTidying.hasTimeLeft()) {
            committer.tidy(
                    Stream.concat(liveAttempts.stream(), committer.backlog().attempts().stream())
                            .collect(toSet()));
            MergeTarget target = dialect.target();
            Duration history = Collections.min(List.of(target.history(), target.ledgerHistory()));
            Duration pause = Collections.min(List.of(history.dividedBy(10), LONGEST_UNTIDY));
            nextTidying = Deadline.fromNow(pause);
        }
        if (inputEnded && arrived.isEmpty() && pending.isEmpty()) {
            stops.forEach(
                    (table, cause) -> {
                        if (!cause.isEmpty()) {
                            throw dialect.target()
                                    .refusal(
                                            "the input has ended, and the copy of table '%s' is not"
                                                    + " complete: %s",
                                            table, cause);
                        }
                    });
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
