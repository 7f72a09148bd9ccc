package io.tidemark.cli.status;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.cli.console.TextTable;
import io.tidemark.cli.console.TextWidth;
import java.io.PrintStream;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Several jobs as {@code status} and the live page show them. */
public record PipelineReport(List<JobReport> jobs, Instant now) {
    private static final List<String> HEADER =
            List.of(
                    "job",
                    "state",
                    "caught up",
                    "parallelism",
                    "checkpoint",
                    "lag",
                    "unread",
                    "clock",
                    "late",
                    "rejected",
                    "log held");
    private static final String NONE = "-";

    /** For each job, the length of the longest chain of jobs ahead of it. */
    private Map<String, Integer> stages() {
        Map<String, Integer> stages = new HashMap<>();
        // As many rounds as there are jobs, since topics may form a ring.
        for (int round = 0; round < jobs.size(); round++) {
            Map<String, Integer> earlier = Map.copyOf(stages);
            for (JobReport job : jobs) {
                stages.put(
                        job.name(),
                        jobs.stream()
                                .filter(writer -> writer.feeds(job))
                                .mapToInt(writer -> earlier.getOrDefault(writer.name(), -1) + 1)
                                .max()
                                .orElse(0));
            }
            if (stages.equals(earlier)) {
                break;
            }
        }
        return stages;
    }

    /** The writers of topics come before their readers. */
    public PipelineReport upstreamFirst() {
        Map<String, Integer> stages = stages();
        return new PipelineReport(
                jobs.stream()
                        .sorted(Comparator.comparing(job -> requireNonNull(stages.get(job.name()))))
                        .toList(),
                now);
    }

    public void printTable(PrintStream out) {
        TextTable.print(HEADER, jobs.stream().map(this::cellsOf).toList(), out);
        for (JobReport job : jobs) {
            for (TableReport table : job.figures().tables()) {
                table.line()
                        .ifPresent(
                                line -> out.println(TextWidth.printable(job.name() + ", " + line)));
            }
        }
    }

    private List<String> cellsOf(JobReport job) {
        JobFigures figures = job.figures();
        return List.of(
                job.name(),
                job.state(),
                cell(job.isCaughtUp(now), caughtUp -> caughtUp ? "yes" : "no"),
                String.valueOf(job.parallelism()),
                cell(
                        job.checkpoint(),
                        last ->
                                "#%s, %s ago"
                                        .formatted(
                                                last.id(),
                                                Amounts.time(now.toEpochMilli() - last.timeMs()))),
                cell(figures.lagMs(), Amounts::time),
                cell(figures.unread(), Amounts::count),
                cell(figures.clockMs(), PipelineReport::clock),
                cell(figures.late(), Amounts::count),
                cell(figures.rejected(), Amounts::count),
                cell(figures.logHeldBytes(), Amounts::bytes));
    }

    private static <T> String cell(@Nullable T value, Function<T, String> text) {
        return value == null ? NONE : text.apply(value);
    }

    private static String clock(long clockMs) {
        return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                Instant.ofEpochMilli(clockMs).atOffset(ZoneOffset.UTC));
    }

    public ArrayNode toJson() {
        Map<String, Integer> stages = stages();
        ArrayNode all = JsonNodeFactory.instance.arrayNode();
        jobs.forEach(job -> all.add(toJson(job).put("stage", stages.get(job.name()))));
        return all;
    }

    private ObjectNode toJson(JobReport job) {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        json.put("job", job.name())
                .put("id", job.id())
                .put("state", job.state())
                .put("parallelism", job.parallelism());
        JobReport.Checkpoint checkpoint = job.checkpoint();
        if (checkpoint == null) {
            json.putNull("checkpoint");
        } else {
            json.putObject("checkpoint")
                    .put("id", checkpoint.id())
                    .put("time", Instant.ofEpochMilli(checkpoint.timeMs()).toString())
                    .put("path", checkpoint.path());
        }
        JobFigures figures = job.figures();
        json.put("caughtUp", job.isCaughtUp(now))
                .put("lagMs", figures.lagMs())
                .put("unread", figures.unread())
                .put("clock", figures.clockMs() == null ? null : clock(figures.clockMs()))
                .put("late", figures.late())
                .put("rejected", figures.rejected())
                .put("logHeldBytes", figures.logHeldBytes())
                .put("lastFailure", job.failure());
        json.putArray("tables").addAll(figures.tables().stream().map(TableReport::toJson).toList());
        list(job.reads(), json.putArray("reads"));
        list(job.writes(), json.putArray("writes"));
        return json;
    }

    private static void list(List<JobReport.Link> links, ArrayNode into) {
        links.forEach(link -> into.addObject().put("kind", link.kind()).put("name", link.name()));
    }
}
