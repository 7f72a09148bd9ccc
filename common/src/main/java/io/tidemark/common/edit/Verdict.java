package io.tidemark.common.edit;

import org.apache.flink.runtime.jobgraph.OperatorID;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.graph.StreamNode;
import io.tidemark.common.runtime.Definition;
import java.util.List;
import org.apache.flink.streaming.api.graph.StreamGraph;
import java.util.Map;
import java.util.LinkedHashMap;
import java.util.ArrayList;
import io.tidemark.common.index.KeyIndexStep;
import java.util.Optional;
import java.util.Locale;
import static java.util.stream.Collectors.toSet;
import static java.util.Objects.requireNonNull;

/**
 * What becomes of saved state under a script. The operators judge their own state again when it is
 * restored.
 */
public final class Verdict {
    private enum Fate {
        KEPT,
        ADDED,
        DROPPED,
        REFUSED
    }

    private record Entry(Fate fate, String subject, String remark) {
        String text() {
            return subject + (remark.isEmpty() ? "" : ": " + remark);
        }
    }

    private final List<SavedOperator> saved;
    private final PlannedJob job;
    private final Map<OperatorID, StreamNode> planned;
    private final List<Entry> entries = new ArrayList<>();

    public Verdict(List<SavedOperator> saved, StreamGraph graph, String jobName) {
        this.saved = saved;
        this.job = new PlannedJob(graph);
        this.planned = job.operators();
        Optional<String> foreign = foreignness(jobName);
        if (foreign.isPresent()) {
            entries.add(new Entry(Fate.REFUSED, "the job", foreign.get()));
            return;
        }
        Map<Part, List<SavedOperator>> before = new LinkedHashMap<>();
        saved.forEach(
                operator ->
                        Part.of(operator.uid())
                                .ifPresent(
                                        part ->
                                                before.computeIfAbsent(
                                                                part, unused -> new ArrayList<>())
                                                        .add(operator)));
        List<Part> after = job.parts().stream().filter(part -> !part.equals(Part.REJECTS)).toList();
        before.remove(Part.REJECTS);
        for (Part part : after) {
            entries.add(
                    before.containsKey(part)
                            ? judgeKept(part, before.get(part))
                            : judgeAdded(part, before.keySet()));
        }
        before.forEach(
                (part, operators) -> {
                    if (!after.contains(part)) {
                        entries.add(judgeDropped(part, operators));
                    }
                });
    }

    private Optional<String> foreignness(String jobName) {
        return saved.stream()
                .flatMap(operator -> Stream.ofNullable(operator.clauses().get(Definition.JOB_NAME)))
                .filter(name -> !name.equals(jobName))
                .findFirst()
                .map(
                        name ->
                                Definition.JOB_NAME
                                        + " was ["
                                        + name
                                        + "] and is now ["
                                        + jobName
                                        + "]")
                .or(
                        () ->
                                saved.stream()
                                        .filter(
                                                operator ->
                                                        isStray(operator)
                                                                && (Part.of(operator.uid())
                                                                                .isEmpty()
                                                                        || !hasDefinitions()))
                                        .findFirst()
                                        .map(
                                                operator ->
                                                        "it holds the state of "
                                                                + operator.uid()
                                                                + ", which the script does not"
                                                                + " have"));
    }

    /** Without any, nothing shows that the state is this job's, so none of it is dropped. */
    private boolean hasDefinitions() {
        return saved.stream().anyMatch(operator -> !operator.clauses().isEmpty());
    }

    private boolean isStray(SavedOperator operator) {
        return operator.holdsState() && !planned.containsKey(operator.id());
    }

    private Entry judgeKept(Part part, List<SavedOperator> operators) {
        return operators.stream()
                .flatMap(
                        operator ->
                                definitionOf(operator.id())
                                        .flatMap(now -> now.conflictWith(operator.clauses()))
                                        .stream())
                .findFirst()
                .or(
                        () ->
                                operators.stream()
                                        .filter(
                                                operator ->
                                                        isStray(operator)
                                                                && !(part.is("table")
                                                                        && KeyIndexStep.isUid(
                                                                                operator.uid())))
                                        .findFirst()
                                        .map(
                                                operator ->
                                                        "its plan no longer has the operator "
                                                                + operator.uid()))
                .map(conflict -> new Entry(Fate.REFUSED, part.toString(), conflict))
                .orElse(new Entry(Fate.KEPT, part.toString(), ""));
    }

    private Optional<Definition> definitionOf(OperatorID id) {
        return Optional.ofNullable(planned.get(id)).flatMap(PlannedJob::definitionOf);
    }

    private Entry judgeAdded(Part part, Set<Part> running) {
        List<StreamNode> feeding = job.feeding(part, running);
        String remark =
                feeding.isEmpty()
                        ? "starts afresh"
                        : feeding.stream()
                                        .allMatch(
                                                operator ->
                                                        KeyIndexStep.isUid(
                                                                operator.getTransformationUID()))
                                ? "first gets the table's rows, unless expired ones were freed"
                                : "sees only the changes that come next";
        return new Entry(Fate.ADDED, part.toString(), remark);
    }

    /**
     * Under another name, a source would be read again and a sink written again, beside what they
     * have done.
     */
    private Entry judgeDropped(Part part, List<SavedOperator> operators) {
        Set<OperatorID> known = saved.stream().map(SavedOperator::id).collect(toSet());
        Optional<Part> twin =
                operators.stream()
                        .map(SavedOperator::clauses)
                        .filter(Definition::namesPlace)
                        .flatMap(
                                clauses ->
                                        planned.keySet().stream()
                                                .filter(
                                                        id ->
                                                                !known.contains(id)
                                                                        && definitionOf(id)
                                                                                .filter(
                                                                                        now ->
                                                                                                now
                                                                                                        .hasPlaceOf(
                                                                                                                clauses))
                                                                                .isPresent()))
                        .flatMap(id -> PlannedJob.partOf(requireNonNull(planned.get(id))).stream())
                        .findFirst();
        return twin.map(
                        other ->
                                new Entry(
                                        Fate.REFUSED,
                                        part.toString(),
                                        "it is now " + other + ", and state is found by the name"))
                .orElse(
                        new Entry(
                                Fate.DROPPED,
                                part.toString(),
                                part.is("table")
                                        ? "if it was captured, run 'tidemark capture remove' with a"
                                                + " script that has only this table"
                                        : ""));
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
                            throw Definition.refusal(entry.subject(), entry.remark());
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
                                                entry.text()))
                .toList();
    }

    /** What a start should tell of. */
    public List<String> changes() {
        return of(Fate.ADDED, Fate.DROPPED)
                .map(
                        entry ->
                                "the edit has "
                                        + entry.fate().name().toLowerCase(Locale.ROOT)
                                        + " "
                                        + entry.text())
                .toList();
    }
}
