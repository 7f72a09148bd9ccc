package io.tidemark.common.compatibility;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.error.ScriptException;
import io.tidemark.common.normalize.ChangelogNormalizeOperator;
import io.tidemark.common.reconcile.sink.ReconcileOperator;
import io.tidemark.common.state.JobPart;
import io.tidemark.common.state.Mending;
import io.tidemark.common.state.RepairFlag;
import io.tidemark.common.state.RepairRequests;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** Finds the repair flags that would work in a job, so that an error advises only those. */
public final class ApplicableRepairs {
    private final PlannedJob job;
    private final RepairRequests repairs;

    ApplicableRepairs(PlannedJob job, RepairRequests repairs) {
        this.job = job;
        this.repairs = repairs;
    }

    /**
     * Refuses flags that would do nothing in a job that starts without state. Such a job does not
     * know which rows it once wrote, so it can delete stale ones only from a sink that it scans.
     */
    public static void demandFitWithoutState(StreamGraph graph, RepairRequests repairs) {
        ApplicableRepairs flags = new ApplicableRepairs(new PlannedJob(graph), repairs);
        List<JobPart> parts = flags.job.parts();
        for (JobPart part : parts) {
            if (!part.is("table") && repairs.names(RepairFlag.FROM_NOW, part.flagName())) {
                throw new ScriptException(
                        "the job has no saved state, so %s gets every row in spite of --from-now. Remove the flag. To leave out the rows that a captured table has now, give it 'startup' = 'latest'."
                                .formatted(part));
            }
        }
        flags.demandReplaced(
                parts.stream()
                        .filter(
                                part ->
                                        part.is("table")
                                                && repairs.names(
                                                        RepairFlag.RESNAPSHOT, part.name()))
                        .flatMap(flags::sinksBehind)
                        .filter(sink -> !flags.job.hasOperator(sink, ReconcileOperator::isUid))
                        .toList());
    }

    /** Whether {@code --resnapshot} of this table needs no other flag. */
    public static boolean canResnapshot(JobPart table, StreamGraph graph, RepairRequests repairs) {
        return new ApplicableRepairs(new PlannedJob(graph), repairs)
                .toStartOver(List.of(table))
                .equals(Optional.of(spell(RepairFlag.RESNAPSHOT, Stream.of(table))));
    }

    /** The streams to rebuild so that all readers of a table start over. Empty if one cannot. */
    public static Optional<List<String>> toRestateReaders(
            JobPart table, StreamGraph graph, RepairRequests repairs) {
        PlannedJob job = new PlannedJob(graph);
        return new ApplicableRepairs(job, repairs)
                .streamsToRebuild(job.readersOf(table).toList())
                .map(streams -> streams.stream().map(JobPart::flagName).sorted().toList());
    }

    /** The flags that replace all rows of these sinks and topics. Empty if there are none. */
    public static Optional<Mending> toReplace(
            Set<String> outputs, StreamGraph graph, RepairRequests repairs) {
        PlannedJob job = new PlannedJob(graph);
        List<JobPart> sinks =
                outputsOf(graph).stream()
                        .filter(part -> outputs.contains(part.flagName()))
                        .toList();
        List<JobPart> inputs = sinks.stream().flatMap(job::sourcesOf).distinct().toList();
        return new ApplicableRepairs(job, repairs)
                .streamsToRebuild(Stream.concat(sinks.stream(), inputs.stream()).toList())
                .filter(streams -> !inputs.isEmpty())
                .map(
                        streams ->
                                new Mending(
                                        inputs.stream()
                                                .filter(part -> part.is("table"))
                                                .map(JobPart::flagName)
                                                .sorted()
                                                .toList(),
                                        streams.stream().map(JobPart::flagName).sorted().toList()));
    }

    /** The job's sinks, topics and SELECTs. */
    public static List<JobPart> outputsOf(StreamGraph graph) {
        return new PlannedJob(graph)
                .parts().stream()
                        .filter(part -> part.is("sink") || part.is("topic") || part.is("select"))
                        .toList();
    }

    private void demandReplaced(List<JobPart> sinks) {
        if (sinks.isEmpty()) {
            return;
        }
        String fault =
                "the job has no saved state, so --resnapshot cannot tell which rows of %s are gone."
                        + " ";
        for (JobPart sink : sinks) {
            if (!canStartOver(sink) || toStartOver(job.sourcesOf(sink).toList()).isEmpty()) {
                throw new ScriptException(
                        fault.formatted(sink)
                                + "Empty it or write to a new one, and start without the flags. A"
                                + " later start can take them, for other targets.");
            }
        }
        throw new ScriptException(
                fault.formatted(sinks.get(0))
                        + "Add %s to replace its rows."
                                .formatted(
                                        toStartOver(sinks.stream().flatMap(job::sourcesOf).toList())
                                                .orElseThrow()));
    }

    private Stream<JobPart> sinksBehind(JobPart part) {
        return part.is("sink") || part.is("topic")
                ? Stream.of(part)
                : job.readersOf(part).distinct().flatMap(this::sinksBehind);
    }

    /**
     * The flags that make these tables and streams send all their rows again. Empty if one of their
     * readers cannot discard the rows that it already has.
     */
    Optional<String> toStartOver(Collection<JobPart> wanted) {
        return streamsToRebuild(wanted)
                .map(
                        streams ->
                                streams.isEmpty()
                                        ? spell(RepairFlag.RESNAPSHOT, wanted.stream())
                                        : spell(RepairFlag.REBUILD, streams.stream()));
    }

    private Optional<List<JobPart>> streamsToRebuild(Collection<JobPart> wanted) {
        Set<JobPart> all = new HashSet<>(Set.of(JobPart.REJECTS));
        for (Deque<JobPart> due = new ArrayDeque<>(wanted); !due.isEmpty(); ) {
            JobPart part = due.pop();
            if (!all.add(part)) {
                continue;
            } else if (!canStartOver(part)) {
                return Optional.empty();
            }
            if (part.is("stream")) {
                job.sourcesOf(part).forEach(due::add);
            }
            // Behind a key index, the table's other readers do not see the repeated rows.
            if (part.is("stream")
                    || (part.is("table")
                            && !job.hasOperator(part, ChangelogNormalizeOperator::isUid))) {
                job.readersOf(part).forEach(due::add);
            }
        }
        return Optional.of(all.stream().filter(part -> part.is("stream")).toList());
    }

    private boolean canStartOver(JobPart part) {
        return repairs.startingOver().entrySet().stream()
                .filter(noted -> JobPart.of(noted.getKey()).equals(Optional.of(part)))
                .map(Map.Entry::getValue)
                .reduce(Boolean::logicalAnd)
                .orElse(false);
    }

    static String spell(RepairFlag flag, Stream<JobPart> parts) {
        return parts.map(part -> flag + " " + part.flagName())
                .distinct()
                .sorted()
                .collect(joining(" "));
    }
}
