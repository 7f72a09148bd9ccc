package io.tidemark.common.compatibility;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.normalize.ChangelogNormalizeOperator;
import io.tidemark.common.normalize.IndexReaders;
import io.tidemark.common.reconcile.ReconcileOperator;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.JobPart;
import io.tidemark.common.state.ReconcileStage;
import io.tidemark.common.state.RepairFlag;
import io.tidemark.common.state.RepairRequests;
import io.tidemark.common.state.StateSignature;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;

/**
 * What becomes of saved state under a script. The operators judge their own state again when it is
 * restored.
 */
public final class StateCompatibility {
    private enum Fate {
        KEPT,
        REBUILT,
        EMPTIED,
        REREAD,
        ADDED,
        DROPPED,
        REFUSED
    }

    private record Entry(Fate fate, String subject, String remark, String remedy) {
        Entry(Fate fate, String subject, String remark) {
            this(fate, subject, remark, StateSignature.REMEDY);
        }

        String text() {
            return subject + (remark.isEmpty() ? "" : ": " + remark);
        }
    }

    private final List<SavedOperator> saved;
    private final PlannedJob job;
    private final RepairRequests repairs;
    private final ApplicableRepairs flags;
    private final Map<OperatorID, StreamNode> planned;
    private final Set<OperatorID> savedIds;
    private final List<Entry> entries = new ArrayList<>();

    public StateCompatibility(
            List<SavedOperator> saved, StreamGraph graph, String jobName, RepairRequests repairs) {
        this.repairs = repairs;
        this.saved = saved;
        this.savedIds = saved.stream().map(SavedOperator::id).collect(toSet());
        this.job = new PlannedJob(graph);
        this.flags = new ApplicableRepairs(job, repairs);
        this.planned = job.operators();
        Optional<String> foreign = foreignness(jobName);
        if (foreign.isPresent()) {
            entries.add(new Entry(Fate.REFUSED, "the job", foreign.get()));
            return;
        }
        Map<JobPart, List<SavedOperator>> before = new LinkedHashMap<>();
        saved.forEach(
                operator ->
                        JobPart.of(operator.uid())
                                .ifPresent(
                                        part ->
                                                before.computeIfAbsent(
                                                                part, unused -> new ArrayList<>())
                                                        .add(operator)));
        List<JobPart> after =
                job.parts().stream().filter(part -> !part.equals(JobPart.REJECTS)).toList();
        before.remove(JobPart.REJECTS);
        for (JobPart part : after) {
            entries.add(
                    before.containsKey(part)
                            ? judgeKept(part, before.get(part))
                            : judgeAdded(part, before.keySet()));
        }
        before.forEach(
                (part, operators) -> {
                    if (!after.contains(part)) {
                        entries.add(judgeDropped(part, operators, before.keySet()));
                    }
                });
    }

    private Optional<String> foreignness(String jobName) {
        return saved.stream()
                .flatMap(
                        operator -> Stream.ofNullable(operator.clauses().get(Clause.JOB_NAME.id())))
                .filter(name -> !name.equals(jobName))
                .findFirst()
                .map(name -> Clause.JOB_NAME.describeEdit(name, jobName))
                .or(
                        () ->
                                saved.stream()
                                        .filter(
                                                operator ->
                                                        isStray(operator)
                                                                && (JobPart.of(operator.uid())
                                                                                .isEmpty()
                                                                        || !hasSignatures()))
                                        .findFirst()
                                        .map(
                                                operator ->
                                                        "it holds the state of "
                                                                + operator.uid()
                                                                + ", which the script does not"
                                                                + " have"));
    }

    /** Without any, nothing shows that the state is this job's, so none of it is dropped. */
    private boolean hasSignatures() {
        return saved.stream().anyMatch(operator -> !operator.clauses().isEmpty());
    }

    private boolean isStray(SavedOperator operator) {
        return operator.holdsState() && !planned.containsKey(operator.id());
    }

    /** Whether a flag names the part, or its rebuilt stream, and has not yet taken effect. */
    private boolean isRepaired(JobPart part) {
        return planned.entrySet().stream()
                .filter(
                        operator ->
                                PlannedJob.partOf(operator.getValue()).equals(Optional.of(part)))
                .anyMatch(
                        operator ->
                                signatureOf(operator.getKey())
                                        .filter(now -> now.isRepairOf(clausesOf(operator.getKey())))
                                        .isPresent());
    }

    private Map<String, String> clausesOf(OperatorID id) {
        return saved.stream()
                .filter(operator -> operator.id().equals(id))
                .findFirst()
                .map(SavedOperator::clauses)
                .orElse(Map.of());
    }

    private Entry judgeKept(JobPart part, List<SavedOperator> operators) {
        if (operators.stream()
                .anyMatch(
                        operator ->
                                isStray(operator)
                                        && ReconcileStage.isUnfinished(operator.clauses()))) {
            return new Entry(
                    Fate.REFUSED,
                    part.toString(),
                    "its rows were being replaced when the state was saved",
                    "Start with the same --rebuild or --resnapshot as then, and the statements that"
                            + " it had.");
        }
        boolean repaired = isRepaired(part);
        if (repaired && part.is("stream")) {
            return repairs.names(RepairFlag.REBUILD, part.name())
                    ? new Entry(Fate.REBUILT, part.toString(), "")
                    : judgeEmptied(part);
        }
        return conflictOf(part, operators)
                .map(
                        conflict ->
                                new Entry(Fate.REFUSED, part.toString(), conflict, remedyFor(part)))
                .orElse(
                        new Entry(
                                !repaired
                                        ? Fate.KEPT
                                        : part.is("table") ? Fate.REREAD : Fate.REBUILT,
                                part.toString(),
                                ""));
    }

    private String remedyFor(JobPart part) {
        if (part.is("stream")
                && !repairs.names(RepairFlag.REBUILD, part.name())
                && !repairs.names(RepairFlag.FROM_NOW, part.name())) {
            String ways =
                    Stream.concat(
                                    flags
                                            .toStartOver(List.of(part))
                                            .map(
                                                    rebuild ->
                                                            rebuild
                                                                    + " to compute the stream again"
                                                                    + " from its table")
                                            .stream(),
                                    flagsToEmpty(part)
                                            .map(fromNow -> fromNow + " to start it empty")
                                            .stream())
                            .collect(joining(", or "));
            return ways.isEmpty() ? StateSignature.REMEDY : "Undo the edit; or add " + ways + ".";
        }
        return job.operatorsOf(part)
                .flatMap(operator -> PlannedJob.signatureOf(operator).stream())
                .map(StateSignature::remedy)
                .filter(advice -> !advice.equals(StateSignature.REMEDY))
                .findFirst()
                .orElse(StateSignature.REMEDY);
    }

    /** It sends its open windows anew, and takes none of the old ones back. */
    private Entry judgeEmptied(JobPart stream) {
        return countersOf(stream)
                .findFirst()
                .map(
                        reader ->
                                new Entry(
                                        Fate.REFUSED,
                                        stream.toString(),
                                        reader + " would count some of its results twice",
                                        flagsToEmpty(stream)
                                                .map(fromNow -> "Add " + fromNow + ".")
                                                .orElse(StateSignature.REMEDY)))
                .orElse(new Entry(Fate.EMPTIED, stream.toString(), ""));
    }

    /** The parts that keep a stream's results in their state, and go on with it. */
    private Stream<JobPart> countersOf(JobPart stream) {
        return savedBehind(stream)
                .flatMap(
                        operator ->
                                PlannedJob.partOf(operator)
                                        .filter(
                                                reader ->
                                                        PlannedJob.isStatefulSql(operator)
                                                                || (reader.is("stream")
                                                                        && !isRepaired(reader)))
                                        .stream());
    }

    /**
     * Empty if one of Flink's operators keeps the stream's results, since no flag empties those.
     */
    private Optional<String> flagsToEmpty(JobPart stream) {
        return savedBehind(stream).anyMatch(PlannedJob::isStatefulSql)
                ? Optional.empty()
                : Optional.of(
                        ApplicableRepairs.spell(
                                RepairFlag.FROM_NOW,
                                Stream.concat(
                                        Stream.of(stream).filter(own -> !isRepaired(own)),
                                        countersOf(stream))));
    }

    private Stream<StreamNode> savedBehind(JobPart stream) {
        return planned.entrySet().stream()
                .filter(operator -> savedIds.contains(operator.getKey()))
                .map(Map.Entry::getValue)
                .filter(operator -> job.follows(operator, stream));
    }

    private Optional<String> conflictOf(JobPart part, List<SavedOperator> operators) {
        return operators.stream()
                .flatMap(
                        operator ->
                                signatureOf(operator.id())
                                        .flatMap(now -> now.conflictWith(operator.clauses()))
                                        .stream())
                .findFirst()
                .or(
                        () ->
                                operators.stream()
                                        .filter(
                                                operator ->
                                                        isStray(operator)
                                                                && !ReconcileOperator.isUid(
                                                                        operator.uid())
                                                                && !(part.is("table")
                                                                        && ChangelogNormalizeOperator
                                                                                .isUid(
                                                                                        operator
                                                                                                .uid())))
                                        .findFirst()
                                        .map(
                                                operator ->
                                                        "its plan no longer has the operator "
                                                                + operator.uid()))
                .or(
                        () ->
                                planned.entrySet().stream()
                                        .filter(
                                                operator ->
                                                        !savedIds.contains(operator.getKey())
                                                                && PlannedJob.partOf(
                                                                                operator.getValue())
                                                                        .equals(Optional.of(part)))
                                        .flatMap(
                                                operator ->
                                                        lackOfHistory(operator.getValue()).stream())
                                        .findFirst());
    }

    /** For a new operator in a part that was there before. */
    private static Optional<String> lackOfHistory(StreamNode operator) {
        String uid = operator.getTransformationUID();
        if (PlannedJob.isStatefulSql(operator)) {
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

    private Optional<StateSignature> signatureOf(OperatorID id) {
        return Optional.ofNullable(planned.get(id)).flatMap(PlannedJob::signatureOf);
    }

    private Entry judgeAdded(JobPart part, Set<JobPart> running) {
        List<StreamNode> feeding = job.feeding(part, running);
        if (feeding.isEmpty()) {
            return new Entry(Fate.ADDED, part.toString(), "starts afresh");
        }
        List<JobPart> lacking =
                feeding.stream()
                        .filter(
                                operator ->
                                        !ChangelogNormalizeOperator.isUid(
                                                operator.getTransformationUID()))
                        .flatMap(operator -> PlannedJob.partOf(operator).stream())
                        .filter(
                                source ->
                                        !isRepaired(source)
                                                || repairs.names(
                                                        RepairFlag.FROM_NOW, source.name()))
                        .toList();
        if (lacking.isEmpty() && !repairs.names(RepairFlag.FROM_NOW, part.flagName())) {
            return new Entry(Fate.ADDED, part.toString(), "first gets the table's rows");
        }
        // What reads only other added parts is judged with those.
        if (repairs.names(RepairFlag.FROM_NOW, part.flagName())
                || part.is("select")
                || lacking.stream()
                        .noneMatch(source -> job.readersOf(source).anyMatch(part::equals))) {
            return new Entry(Fate.ADDED, part.toString(), "sees only the changes that come next");
        }
        JobPart source = lacking.get(0);
        return new Entry(
                Fate.REFUSED,
                part.toString(),
                "it is added, and " + source + " does not keep the earlier rows",
                "Add %s--from-now %s to do without them."
                        .formatted(
                                flags.toStartOver(lacking)
                                        .map(again -> again + " to get them again, or ")
                                        .orElse(""),
                                part.flagName()));
    }

    private Entry judgeDropped(JobPart part, List<SavedOperator> operators, Set<JobPart> running) {
        Optional<Map<String, String>> place =
                operators.stream()
                        .map(SavedOperator::clauses)
                        .filter(StateSignature::namesLocation)
                        .findFirst();
        return job.parts().stream()
                .filter(
                        other ->
                                other.is(part.kind())
                                        && !running.contains(other)
                                        && replaces(other, place, running))
                .findFirst()
                .map(
                        other ->
                                new Entry(
                                        Fate.REFUSED,
                                        part.toString(),
                                        other
                                                + " takes its place, and would repeat what it has"
                                                + " done"))
                .orElse(
                        new Entry(
                                Fate.DROPPED,
                                part.toString(),
                                part.is("table")
                                        ? "if it was captured, run 'tidemark capture remove' with a"
                                                + " script that has only this table"
                                        : ""));
    }

    /**
     * Flink's connectors and folders do not say what they read or write, so any two of them may be
     * the same.
     */
    private boolean replaces(
            JobPart added, Optional<Map<String, String>> droppedPlace, Set<JobPart> running) {
        if (added.is("stream")) {
            return job.readersOf(added).anyMatch(running::contains);
        }
        Optional<StateSignature> place =
                job.operatorsOf(added)
                        .flatMap(operator -> PlannedJob.signatureOf(operator).stream())
                        .filter(signature -> StateSignature.namesLocation(signature.clauses()))
                        .findFirst();
        return place.isPresent()
                ? droppedPlace.filter(place.get()::hasLocationOf).isPresent()
                : droppedPlace.isEmpty();
    }

    /** Whether Flink must be told to pass over some of the state. */
    public boolean leavesState() {
        return saved.stream().anyMatch(this::isStray);
    }

    public boolean refuses() {
        return of(Fate.REFUSED).findAny().isPresent();
    }

    public void demandFit() {
        of(Fate.REFUSED)
                .findFirst()
                .ifPresent(
                        entry -> {
                            throw StateSignature.refusal(
                                    entry.subject(), entry.remark(), entry.remedy());
                        });
    }

    private Stream<Entry> of(Fate... fates) {
        return Stream.of(fates)
                .flatMap(fate -> entries.stream().filter(entry -> entry.fate() == fate));
    }

    /** One for each part. */
    public List<String> lines() {
        return of(Fate.values())
                .map(
                        entry ->
                                "%-7s  %s"
                                        .formatted(
                                                entry.fate().name().toLowerCase(Locale.ROOT),
                                                entry.text()
                                                        + (entry.remedy()
                                                                        .equals(
                                                                                StateSignature
                                                                                        .REMEDY)
                                                                ? ""
                                                                : ". " + entry.remedy())))
                .toList();
    }

    /** What a start should tell of. */
    public List<String> changes() {
        return of(Fate.REREAD, Fate.REBUILT, Fate.EMPTIED, Fate.ADDED, Fate.DROPPED)
                .map(
                        entry ->
                                switch (entry.fate()) {
                                    case REREAD -> entry.subject() + " is read again";
                                    case REBUILT -> entry.subject() + " is rebuilt";
                                    case EMPTIED -> entry.subject() + " starts empty";
                                    default ->
                                            "the edit has "
                                                    + entry.fate().name().toLowerCase(Locale.ROOT)
                                                    + " "
                                                    + entry.text();
                                })
                .toList();
    }
}
