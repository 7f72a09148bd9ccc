package io.tidemark.cli.status;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What {@code status} says of one job. A local run stores it, so its names and those of its parts
 * are a format.
 *
 * @param state Flink's, or one of ours below
 * @param rejectsFolder as the job sees it
 */
public record JobReport(
        String name,
        String id,
        String state,
        int parallelism,
        @Nullable Checkpoint checkpoint,
        @Nullable String failure,
        List<Link> reads,
        List<Link> writes,
        @Nullable String rejectsFolder,
        JobFigures figures) {
    public static final String RUNNING = "RUNNING";
    public static final String FINISHED = "FINISHED";
    public static final String FAILED = "FAILED";

    /** Of a local job: it was stopped; its process has gone without that; or that is frozen. */
    public static final String STOPPED = "STOPPED";

    public static final String KILLED = "KILLED";
    public static final String UNREACHABLE = "UNREACHABLE";

    private static final Set<String> ENDED = Set.of(FINISHED, FAILED, "CANCELED", STOPPED, KILLED);

    /** Longer than Flink takes to gather metrics, and a job ahead to commit. */
    private static final Duration CAUGHT_UP_WITHIN = Duration.ofMinutes(1);

    /** A completed checkpoint or savepoint. */
    public record Checkpoint(long id, long timeMs, String path) {}

    /** A table, topic, database or folder. */
    public record Link(String kind, String name) {
        public static List<Link> allIn(JsonNode list) {
            return list.valueStream()
                    .map(link -> new Link(link.path("kind").asText(), link.path("name").asText()))
                    .toList();
        }
    }

    /** For a job of which nothing more is known. */
    public static JobReport of(String name, String state) {
        return new JobReport(
                name, "", state, 0, null, null, List.of(), List.of(), null, JobFigures.NONE);
    }

    public JobReport with(String newState, JobFigures newFigures) {
        return as(newState, checkpoint, failure, newFigures);
    }

    /** The same job at another moment. */
    public JobReport as(
            String newState,
            @Nullable Checkpoint last,
            @Nullable String lastFailure,
            JobFigures newFigures) {
        return new JobReport(
                name,
                id,
                newState,
                parallelism,
                last,
                lastFailure,
                reads,
                writes,
                rejectsFolder,
                newFigures);
    }

    public boolean hasEnded() {
        return ENDED.contains(state);
    }

    public boolean isWell() {
        return state.equals(FINISHED)
                || (state.equals(RUNNING)
                        && figures.tables().stream().noneMatch(TableReport::isStopped));
    }

    /** Null unless it runs, and its sources can tell. */
    @Nullable Boolean isCaughtUp(Instant now) {
        if (!state.equals(RUNNING) || figures.readUpToMs() == null) {
            return null;
        }
        return figures.hasReadUpTo(now.minus(CAUGHT_UP_WITHIN).toEpochMilli())
                && requireNonNullElse(figures.lagMs(), 0L) < CAUGHT_UP_WITHIN.toMillis();
    }

    /** Whether the other job reads a topic that this one writes. */
    public boolean feeds(JobReport other) {
        return !name.equals(other.name)
                && writes.stream()
                        .anyMatch(link -> link.kind.equals("topic") && other.reads.contains(link));
    }
}
