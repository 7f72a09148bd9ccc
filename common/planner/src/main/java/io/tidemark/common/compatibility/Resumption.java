package io.tidemark.common.compatibility;

import static java.util.stream.Collectors.toSet;

import io.tidemark.common.state.Healing;
import io.tidemark.common.state.JobPart;
import io.tidemark.common.state.RepairRequests;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * Finds what a start with saved state must take up: a healing that has begun, or the state of
 * Flink's own operators.
 */
public final class Resumption {
    private static final Pattern FLINK_JOIN =
            Pattern.compile("(stream:[^/]+)/input/stream-exec-join_join#\\d+");
    private static final Pattern FLINK_WINDOW =
            Pattern.compile(".*/stream-exec-(global-|group-)?window-aggregate_.*");

    private Resumption() {}

    /**
     * With flags, a start can neither finish a healing nor begin one.
     *
     * @param standardWindows the streams that stand for Flink's window table functions
     */
    public static Healing of(
            List<SavedOperator> saved,
            StreamGraph graph,
            Set<String> standardWindows,
            RepairRequests repairs) {
        Healing healing =
                repairs.hasFlags()
                        ? Healing.NONE
                        : saved.stream()
                                .flatMap(
                                        operator ->
                                                Healing.unfinishedIn(operator.clauses()).stream())
                                .findFirst()
                                .orElseGet(
                                        () ->
                                                ofFlinkWindows(
                                                        saved,
                                                        new PlannedJob(graph),
                                                        standardWindows));
        return healing.keepingFlinkJoins(
                saved.stream()
                        .flatMap(operator -> FLINK_JOIN.matcher(operator.uid()).results())
                        .map(uid -> uid.group(1))
                        .collect(toSet()));
    }

    /** Flink's window has dropped late rows and kept none, so ours must read the table again. */
    private static Healing ofFlinkWindows(
            List<SavedOperator> saved, PlannedJob job, Set<String> standardWindows) {
        Set<OperatorID> planned = job.operators().keySet();
        Set<JobPart> running =
                saved.stream()
                        .flatMap(operator -> JobPart.of(operator.uid()).stream())
                        .collect(toSet());
        List<JobPart> hadWindow =
                saved.stream()
                        .filter(
                                operator ->
                                        FLINK_WINDOW.matcher(operator.uid()).matches()
                                                && !planned.contains(operator.id()))
                        .flatMap(operator -> JobPart.of(operator.uid()).stream())
                        .toList();
        return Healing.ofFlinkWindows(
                standardWindows.stream()
                        .filter(name -> !running.contains(new JobPart("stream", name)))
                        .filter(
                                name ->
                                        hadWindow.stream()
                                                .flatMap(job::operatorsOf)
                                                .anyMatch(
                                                        operator ->
                                                                job.follows(
                                                                        operator,
                                                                        new JobPart(
                                                                                "stream", name))))
                        .toList());
    }
}
