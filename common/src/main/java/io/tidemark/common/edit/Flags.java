package io.tidemark.common.edit;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.error.ScriptException;
import io.tidemark.common.index.KeyIndexStep;
import io.tidemark.common.repair.Flag;
import io.tidemark.common.repair.ReconcileStep;
import io.tidemark.common.repair.Repairs;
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

/** Which flags can do their work in a job, so that a refusal advises only those. */
public final class Flags {
    private final PlannedJob job;
    private final Repairs repairs;

    Flags(PlannedJob job, Repairs repairs) {
        this.job = job;
        this.repairs = repairs;
    }

    /**
     * Refuses flags that would do nothing in a job that starts without state. Such a job knows no
     * earlier rows, so it can delete one only in a sink that it reads back.
     */
    public static void demandFitWithoutState(StreamGraph graph, Repairs repairs) {
        Flags flags = new Flags(new PlannedJob(graph), repairs);
        List<Part> parts = flags.job.parts();
        for (Part part : parts) {
            if (!part.is("table") && repairs.names(Flag.FROM_NOW, part.flagName())) {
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
                                                && repairs.names(Flag.RESNAPSHOT, part.name()))
                        .flatMap(flags::sinksBehind)
                        .filter(sink -> !flags.job.hasOperator(sink, ReconcileStep::isUid))
                        .toList());
    }

    private void demandReplaced(List<Part> sinks) {
        if (sinks.isEmpty()) {
            return;
        }
        String fault =
                "the job has no saved state, so --resnapshot cannot tell which rows of %s are gone."
                        + " ";
        for (Part sink : sinks) {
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

    private Stream<Part> sinksBehind(Part part) {
        return part.is("sink") || part.is("topic")
                ? Stream.of(part)
                : job.readersOf(part).distinct().flatMap(this::sinksBehind);
    }

    /**
     * The flags under which these tables and streams give all their rows again. Empty if a part
     * that would get them cannot take back those that it has.
     */
    Optional<String> toStartOver(Collection<Part> wanted) {
        Set<Part> all = new HashSet<>(Set.of(Part.REJECTS));
        for (Deque<Part> due = new ArrayDeque<>(wanted); !due.isEmpty(); ) {
            Part part = due.pop();
            if (!all.add(part)) {
                continue;
            } else if (!canStartOver(part)) {
                return Optional.empty();
            }
            if (part.is("stream")) {
                job.sourcesOf(part).forEach(due::add);
            }
            // A key index keeps the repeats from the table's other readers.
            if (part.is("stream")
                    || (part.is("table") && !job.hasOperator(part, KeyIndexStep::isUid))) {
                job.readersOf(part).forEach(due::add);
            }
        }
        String streams = spell(Flag.REBUILD, all.stream().filter(part -> part.is("stream")));
        return Optional.of(streams.isEmpty() ? spell(Flag.RESNAPSHOT, wanted.stream()) : streams);
    }

    private boolean canStartOver(Part part) {
        return repairs.startingOver().entrySet().stream()
                .filter(noted -> Part.of(noted.getKey()).equals(Optional.of(part)))
                .map(Map.Entry::getValue)
                .reduce(Boolean::logicalAnd)
                .orElse(false);
    }

    static String spell(Flag flag, Stream<Part> parts) {
        return parts.map(part -> flag + " " + part.flagName())
                .distinct()
                .sorted()
                .collect(joining(" "));
    }
}
