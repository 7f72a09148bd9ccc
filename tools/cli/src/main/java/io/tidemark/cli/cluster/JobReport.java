package io.tidemark.cli.cluster;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.metrics.CaptureMetrics;
import io.tidemark.common.metrics.SourceLag;
import io.tidemark.common.metrics.StreamCounter;
import io.tidemark.common.rejects.Rejects;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code status} says of one job. A figure is null if the job has none, or does not run. */
record JobReport(
        String name,
        String id,
        String state,
        int parallelism,
        RemoteJob.@Nullable Saved checkpoint,
        @Nullable Long lagMs,
        @Nullable Long unread,
        @Nullable Long clockMs,
        @Nullable Long late,
        @Nullable Long rejected,
        @Nullable String failure,
        List<TableReport> tables) {
    static final List<String> HEADER =
            List.of(
                    "job",
                    "state",
                    "parallelism",
                    "checkpoint",
                    "lag",
                    "unread",
                    "clock",
                    "late",
                    "rejected");

    private static final String UNREAD = "pendingRecords";
    private static final String CLOCK = "clockMs";
    private static final Set<String> METRICS =
            Stream.concat(
                            Stream.of(
                                    SourceLag.METRIC,
                                    UNREAD,
                                    CLOCK,
                                    StreamCounter.LATE.metric(),
                                    Rejects.METRIC,
                                    Rejects.METRIC_IN_DATABASES),
                            TableReport.METRICS.stream())
                    .collect(toSet());

    static JobReport of(RemoteJob job) {
        Set<String> wanted = job.hadEnded() ? Set.of() : METRICS;
        // Flink gathers metrics at most every 10 s, so those of a new job may take that long.
        Waiting.until(Duration.ofSeconds(12), () -> new JobMetrics(job, Set.of()).isComplete());
        JobMetrics metrics = new JobMetrics(job, wanted);
        String state = job.state();
        return new JobReport(
                job.name(),
                job.id(),
                state,
                job.parallelism(),
                job.lastSaved().orElse(null),
                metrics.reduce(Math::max, SourceLag.METRIC),
                metrics.reduce(Long::sum, UNREAD),
                metrics.reduce(Math::min, CLOCK),
                metrics.reduce(Long::sum, StreamCounter.LATE.metric()),
                metrics.reduce(Long::sum, Rejects.METRIC, Rejects.METRIC_IN_DATABASES),
                job.failures().stream().findFirst().orElse(null),
                metrics.byValueOf(CaptureMetrics.GROUP).entrySet().stream()
                        .map(table -> TableReport.of(table.getKey(), table.getValue()))
                        .toList());
    }

    boolean isWell() {
        return state.equals("FINISHED")
                || (state.equals("RUNNING") && tables.stream().noneMatch(TableReport::isStopped));
    }

    List<String> cells(Instant now) {
        return List.of(
                name,
                state,
                String.valueOf(parallelism),
                checkpoint == null
                        ? "-"
                        : "#%s, %s ago"
                                .formatted(
                                        checkpoint.id(),
                                        brief(Duration.between(checkpoint.time(), now))),
                lagMs == null ? "-" : brief(Duration.ofMillis(lagMs)),
                count(unread),
                requireNonNullElse(clock(), "-"),
                count(late),
                count(rejected));
    }

    JsonNode toJson() {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        json.put("job", name).put("id", id).put("state", state).put("parallelism", parallelism);
        if (checkpoint == null) {
            json.putNull("checkpoint");
        } else {
            json.putObject("checkpoint")
                    .put("id", checkpoint.id())
                    .put("time", checkpoint.time().toString())
                    .put("path", checkpoint.path());
        }
        json.put("lagMs", lagMs)
                .put("unread", unread)
                .put("clock", clock())
                .put("late", late)
                .put("rejected", rejected)
                .put("lastFailure", failure);
        json.putArray("tables").addAll(tables.stream().map(TableReport::toJson).toList());
        return json;
    }

    private @Nullable String clock() {
        return clockMs == null
                ? null
                : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                        Instant.ofEpochMilli(clockMs).atOffset(ZoneOffset.UTC));
    }

    private static String count(@Nullable Long count) {
        return count == null ? "-" : String.format(Locale.ROOT, "%,d", count);
    }

    private static String brief(Duration time) {
        if (time.toSeconds() < 120) {
            return Math.max(0, time.toSeconds()) + " s";
        }
        return time.toMinutes() < 120 ? time.toMinutes() + " min" : time.toHours() + " h";
    }
}
