package io.tidemark.common.compatibility;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.tidemark.common.compatibility.PartOutcome.Kind;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.join.JoinOperator;
import io.tidemark.common.normalize.ChangelogNormalizeOperator;
import io.tidemark.common.normalize.HistoryOperator;
import io.tidemark.common.normalize.IndexReaders;
import io.tidemark.common.normalize.TruncateOperator;
import io.tidemark.common.reconcile.sink.ReconcileOperator;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.Healing;
import io.tidemark.common.state.JobPart;
import io.tidemark.common.state.ReconcileStage;
import io.tidemark.common.state.RepairFlag;
import io.tidemark.common.state.RepairRequests;
import io.tidemark.common.state.StateSignature;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides what an edit of a script does to saved state, before the job starts. It gives each table,
 * stream, sink and topic one {@link PartOutcome}.
 *
 * <p>Say an edit adds a stream and changes another's {@code INTERVAL(10m)} to {@code INTERVAL(5m)}.
 * The new stream first gets its table's rows. The changed one no longer fits its saved windows, so
 * the start is refused, unless {@code --rebuild} names that stream.
 *
 * <p>A part that is in both scripts is kept if its operators' {@link StateSignature}s still fit. An
 * added part must be able to get the earlier rows. A dropped part leaves its state behind, unless
 * it was only renamed. Each operator checks its signature again when it is restored.
 */
public final class StateCompatibility {
    private static final Logger LOG = LoggerFactory.getLogger(StateCompatibility.class);

    private final List<SavedOperator> saved;
    private final Map<OperatorID, Map<String, String>> savedClauses;
    private final PlannedJob job;
    private final String jobName;
    private final RepairRequests repairs;
    private final ApplicableRepairs applicable;
    private final Map<OperatorID, StreamNode> planned;
    private final List<PartOutcome> effects = new ArrayList<>();

    public StateCompatibility(
            List<SavedOperator> saved, StreamGraph graph, String jobName, RepairRequests repairs) {
        this.saved = saved;
        this.savedClauses =
                saved.stream().collect(toMap(SavedOperator::id, SavedOperator::clauses));
        this.job = new PlannedJob(graph);
        this.jobName = jobName;
        this.repairs = repairs;
        this.applicable = new ApplicableRepairs(job, repairs);
        this.planned = job.operators();
        Optional<String> foreign = signOfAnotherJob();
        if (foreign.isPresent()) {
            effects.add(
                    new PartOutcome(Kind.REFUSED, "the job", foreign.get(), StateSignature.REMEDY));
            return;
        }
        Map<JobPart, List<SavedOperator>> before = new LinkedHashMap<>();
        for (SavedOperator operator : saved) {
            JobPart.of(operator.uid())
                    .ifPresent(
                            part ->
                                    before.computeIfAbsent(part, p -> new ArrayList<>())
                                            .add(operator));
        }
        before.remove(JobPart.REJECTS);
        List<JobPart> after =
                job.parts().stream().filter(part -> !part.equals(JobPart.REJECTS)).toList();
        for (JobPart part : after) {
            effects.add(
                    before.containsKey(part)
                            ? ofKept(part, before.get(part))
                            : ofAdded(part, before.keySet()));
        }
        before.forEach(
                (part, operators) -> {
                    if (!after.contains(part)) {
                        effects.add(ofDropped(part, operators, before.keySet()));
                    }
                });
    }

    private Optional<String> signOfAnotherJob() {
        for (SavedOperator operator : saved) {
            String name = operator.clauses().getOrDefault(Clause.JOB_NAME.id(), jobName);
            if (!name.equals(jobName)) {
                return Optional.of(Clause.JOB_NAME.describeEdit(name, jobName));
            }
        }
        // Without a signature nothing shows that the state is this job's, so none may be dropped.
        boolean signed = saved.stream().anyMatch(operator -> !operator.clauses().isEmpty());
        return saved.stream()
                .filter(this::isUnclaimed)
                .map(SavedOperator::uid)
                .filter(
                        uid ->
                                !signed
                                        || (JobPart.of(uid).isEmpty()
                                                && !uid.startsWith(JobPart.FOLLOWER)))
                .findFirst()
                .map(uid -> "it holds the state of " + uid + ", which the script does not have");
    }

    /** Whether it has state that no operator of the new job would restore. */
    private boolean isUnclaimed(SavedOperator operator) {
        return operator.holdsState() && !planned.containsKey(operator.id());
    }

    /** Whether this start carries out a repair flag on the part, which the saved state has not. */
    private boolean isRepaired(JobPart part) {
        return idsOf(part)
                .anyMatch(
                        id -> {
                            Map<String, String> stored = savedClauses.getOrDefault(id, Map.of());
                            return signatureOf(id)
                                    .filter(now -> now.isRepairOf(stored))
                                    .isPresent();
                        });
    }

    private Stream<OperatorID> idsOf(JobPart part) {
        return planned.entrySet().stream()
                .filter(
                        operator ->
                                PlannedJob.partOf(operator.getValue()).equals(Optional.of(part)))
                .map(Map.Entry::getKey);
    }

    private Optional<StateSignature> signatureOf(OperatorID id) {
        return Optional.ofNullable(planned.get(id)).flatMap(PlannedJob::signatureOf);
    }

    private Stream<StateSignature> signaturesOf(JobPart part) {
        return job.operatorsOf(part).flatMap(operator -> PlannedJob.signatureOf(operator).stream());
    }

    /** For a part that both scripts have. */
    private PartOutcome ofKept(JobPart part, List<SavedOperator> operators) {
        if (operators.stream()
                .filter(this::isUnclaimed)
                .map(SavedOperator::clauses)
                .anyMatch(ReconcileStage::isUnfinished)) {
            return PartOutcome.refused(
                    part,
                    "its rows were being replaced when the state was saved",
                    operators.stream()
                                    .anyMatch(
                                            old -> Healing.unfinishedIn(old.clauses()).isPresent())
                            ? "Start without flags, and with the statements that it had."
                            : "Start with the same --rebuild or --resnapshot as then, and the"
                                    + " statements that it had.");
        }
        boolean repaired = isRepaired(part);
        if (repaired && part.is("stream")) {
            return repairs.names(RepairFlag.REBUILD, part.name())
                    ? new PartOutcome(Kind.REBUILT, part, "")
                    : ofEmptied(part);
        }
        Kind kind = !repaired ? Kind.KEPT : part.is("table") ? Kind.REREAD : Kind.REBUILT;
        return editedClause(operators)
                .or(() -> lostOperator(part, operators))
                .or(() -> gainedOperator(part))
                .map(conflict -> PartOutcome.refused(part, conflict, remedyFor(part)))
                .orElse(new PartOutcome(kind, part, ""));
    }

    private Optional<String> editedClause(List<SavedOperator> operators) {
        return operators.stream()
                .flatMap(
                        old ->
                                signatureOf(old.id())
                                        .flatMap(now -> now.conflictWith(old.clauses()))
                                        .stream())
                .findFirst();
    }

    /** A finished reconciliation, and a table's key index or stamps, may go. No other state may. */
    private Optional<String> lostOperator(JobPart part, List<SavedOperator> operators) {
        return operators.stream()
                .filter(this::isUnclaimed)
                .map(SavedOperator::uid)
                .filter(uid -> !ReconcileOperator.isUid(uid) && !TruncateOperator.isUid(uid))
                .filter(uid -> !(part.is("table") && ChangelogNormalizeOperator.isUid(uid)))
                .filter(
                        uid ->
                                !(uid.contains("/stream-exec-")
                                        && job.sourcesOf(part).anyMatch(this::replacesFlinkWindow)))
                .filter(uid -> !uid.endsWith(HistoryOperator.UID))
                .filter(uid -> !uid.endsWith(ChangeSource.EXACT_UID))
                .findFirst()
                .map(uid -> "its plan no longer has the operator " + uid);
    }

    private boolean replacesFlinkWindow(JobPart part) {
        return part.is("stream") && repairs.healing().replacesFlinkWindow(part.name());
    }

    private Optional<String> gainedOperator(JobPart part) {
        return idsOf(part)
                .filter(id -> !savedClauses.containsKey(id))
                .map(planned::get)
                .flatMap(operator -> lackOfHistory(operator).stream())
                .findFirst();
    }

    private static Optional<String> lackOfHistory(StreamNode added) {
        String uid = added.getTransformationUID();
        if (PlannedJob.isStatefulSql(added)) {
            return Optional.of(
                    "its plan has gained the operator "
                            + uid
                            + ", which would lack the earlier rows");
        }
        return IndexReaders.isRepeat(uid)
                ? Optional.of(
                        "it reads one table once more, and nothing tells which of those reads lacks"
                                + " the earlier rows")
                : Optional.empty();
    }

    private String remedyFor(JobPart part) {
        if (part.is("stream")
                && !repairs.names(RepairFlag.REBUILD, part.name())
                && !repairs.names(RepairFlag.FROM_NOW, part.name())) {
            List<String> ways = new ArrayList<>();
            applicable
                    .toStartOver(List.of(part))
                    .ifPresent(
                            flags ->
                                    ways.add(
                                            flags + " to compute the stream again from its table"));
            flagsToEmpty(part).ifPresent(flags -> ways.add(flags + " to start it empty"));
            return ways.isEmpty()
                    ? StateSignature.REMEDY
                    : "Undo the edit; or add " + String.join(", or ", ways) + ".";
        }
        return signaturesOf(part)
                .map(StateSignature::remedy)
                .filter(advice -> !advice.equals(StateSignature.REMEDY))
                .findFirst()
                .orElse(StateSignature.REMEDY);
    }

    /**
     * For a stream under {@code --from-now}. It sends its open windows as new results and does not
     * retract the old ones, so a reader that aggregates them would count both.
     */
    private PartOutcome ofEmptied(JobPart stream) {
        if (job.hasOperator(stream, JoinOperator::isUid)) {
            return PartOutcome.refused(
                    stream,
                    "its join needs the earlier rows",
                    "Use --rebuild %s in place of --from-now.".formatted(stream.flagName()));
        }
        Optional<JobPart> reader = statefulReadersOf(stream).findFirst();
        if (reader.isEmpty()) {
            return new PartOutcome(Kind.EMPTIED, stream, "");
        }
        return PartOutcome.refused(
                stream,
                reader.get() + " would count some of its results twice",
                flagsToEmpty(stream)
                        .map(flags -> "Add " + flags + ".")
                        .orElse(StateSignature.REMEDY));
    }

    /** The parts that hold a stream's results in state which this start would restore. */
    private Stream<JobPart> statefulReadersOf(JobPart stream) {
        return savedDownstreamOf(stream)
                .flatMap(
                        operator ->
                                PlannedJob.partOf(operator).stream()
                                        .filter(
                                                reader ->
                                                        PlannedJob.isStatefulSql(operator)
                                                                || (reader.is("stream")
                                                                        && !isRepaired(reader))));
    }

    /**
     * Empty if it joins, or if a Flink SQL operator holds its results, since no flag empties those.
     */
    private Optional<String> flagsToEmpty(JobPart stream) {
        if (savedDownstreamOf(stream).anyMatch(PlannedJob::isStatefulSql)
                || job.hasOperator(stream, JoinOperator::isUid)) {
            return Optional.empty();
        }
        Stream<JobPart> own = Stream.of(stream).filter(part -> !isRepaired(part));
        return Optional.of(
                ApplicableRepairs.spell(
                        RepairFlag.FROM_NOW, Stream.concat(own, statefulReadersOf(stream))));
    }

    private Stream<StreamNode> savedDownstreamOf(JobPart stream) {
        return planned.entrySet().stream()
                .filter(operator -> savedClauses.containsKey(operator.getKey()))
                .map(Map.Entry::getValue)
                .filter(operator -> job.follows(operator, stream));
    }

    /** For a new part. It gets the earlier rows from a key index, or from a part that is reread. */
    private PartOutcome ofAdded(JobPart part, Set<JobPart> running) {
        if (replacesFlinkWindow(part)) {
            return savedDownstreamOf(part).anyMatch(PlannedJob::isStatefulSql)
                    ? PartOutcome.refused(
                            part,
                            "its windows must be computed again, and one of Flink's operators holds"
                                    + " their earlier results",
                            StateSignature.REMEDY)
                    : new PartOutcome(Kind.REBUILT, part, "it takes the place of Flink's window");
        }
        List<StreamNode> feeding = job.feeding(part, running);
        if (feeding.isEmpty()) {
            return new PartOutcome(Kind.ADDED, part, "starts afresh");
        }
        List<JobPart> lacking =
                feeding.stream()
                        .filter(
                                node ->
                                        !ChangelogNormalizeOperator.isUid(
                                                node.getTransformationUID()))
                        .flatMap(node -> PlannedJob.partOf(node).stream())
                        .filter(
                                source ->
                                        !isRepaired(source)
                                                || repairs.names(
                                                        RepairFlag.FROM_NOW, source.name()))
                        .toList();
        boolean fromNow = repairs.names(RepairFlag.FROM_NOW, part.flagName());
        if (lacking.isEmpty() && !fromNow) {
            return new PartOutcome(Kind.ADDED, part, "first gets the table's rows");
        }
        // A part that reads only other added parts is accepted or refused with those.
        if (fromNow
                || part.is("select")
                || lacking.stream().flatMap(job::readersOf).noneMatch(part::equals)) {
            return new PartOutcome(Kind.ADDED, part, "sees only the changes that come next");
        }
        String reread =
                applicable
                        .toStartOver(lacking)
                        .map(flags -> flags + " to get them again, or ")
                        .orElse("");
        return PartOutcome.refused(
                part,
                "it is added, and " + lacking.get(0) + " does not keep the earlier rows",
                "Add %s--from-now %s to do without them.".formatted(reread, part.flagName()));
    }

    /** For a part that is gone. If it was only renamed, it would start again under its new name. */
    private PartOutcome ofDropped(
            JobPart part, List<SavedOperator> operators, Set<JobPart> running) {
        Optional<Map<String, String>> location =
                operators.stream()
                        .map(SavedOperator::clauses)
                        .filter(StateSignature::namesLocation)
                        .findFirst();
        for (JobPart other : job.parts()) {
            if (other.is(part.kind())
                    && !running.contains(other)
                    && replaces(other, location, running)) {
                return new PartOutcome(
                        Kind.REFUSED,
                        part,
                        other + " takes its place, and would repeat what it has done");
            }
        }
        String cleanUp =
                "if it had triggers, or was the last that is captured from its database, run"
                        + " 'tidemark capture remove' with a script that has only this table";
        return new PartOutcome(Kind.DROPPED, part, part.is("table") ? cleanUp : "");
    }

    /**
     * Whether an added part reads or writes what a dropped one did. Flink's own connectors and
     * folder sinks store no location, so any two of them count as the same.
     */
    private boolean replaces(
            JobPart added, Optional<Map<String, String>> droppedLocation, Set<JobPart> running) {
        if (added.is("stream")) {
            return job.readersOf(added).anyMatch(running::contains);
        }
        return signaturesOf(added)
                .filter(signature -> StateSignature.namesLocation(signature.clauses()))
                .findFirst()
                .map(signature -> droppedLocation.filter(signature::hasLocationOf).isPresent())
                .orElse(droppedLocation.isEmpty());
    }

    /** Whether Flink must be told to ignore state that no operator claims. */
    public boolean leavesState() {
        return saved.stream().anyMatch(this::isUnclaimed);
    }

    public boolean refuses() {
        return of(Kind.REFUSED).findAny().isPresent();
    }

    /** Throws if any part is refused, and otherwise logs what the restore will do. */
    public void demandFit() {
        Optional<PartOutcome> refused = of(Kind.REFUSED).findFirst();
        if (refused.isPresent()) {
            PartOutcome effect = refused.get();
            throw StateSignature.refusal(effect.subject(), effect.remark(), effect.remedy());
        }
        LOG.info(
                "The saved state of job '{}' can be restored: {}.",
                jobName,
                of(Kind.values())
                        .map(effect -> effect.kind().word() + " " + effect.subject())
                        .collect(joining(", ")));
    }

    private Stream<PartOutcome> of(Kind... kinds) {
        return Stream.of(kinds)
                .flatMap(kind -> effects.stream().filter(effect -> effect.kind() == kind));
    }

    /** One line for each part, as {@code tidemark check} prints them. */
    public List<String> lines() {
        return of(Kind.values()).map(PartOutcome::line).toList();
    }

    /** What a job warns of when it starts. */
    public List<String> changes() {
        return of(Kind.REREAD, Kind.REBUILT, Kind.EMPTIED, Kind.ADDED, Kind.DROPPED)
                .flatMap(effect -> effect.warning().stream())
                .toList();
    }
}
