package io.tidemark.cli.cluster;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.output.TextTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tidemark status}. */
@Command(
        name = "status",
        description = {
            "Shows each job's state, last checkpoint, lag, clock, and late and rejected rows.",
            "It also shows the scans of captured tables, and why a table has stopped.",
            "Without a name, it shows all jobs. It exits with 1 unless each has finished, or runs"
                    + " with no table stopped."
        })
public final class StatusCommand implements Callable<Integer> {
    private enum Format {
        TABLE,
        JSON,
        JSONL
    }

    /**
     * A request for metrics gets the cached ones, and starts a refresh. This is the wait for it.
     */
    private static final Duration GATHERING = Duration.ofMillis(700);

    private final Terminal terminal;
    @Mixin private final JobNames names = new JobNames();
    @Mixin private final ClusterOption address = new ClusterOption();

    @Option(
            names = "--output",
            paramLabel = "FORMAT",
            description = "table (default), json or jsonl.")
    private Format output = Format.TABLE;

    public StatusCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        Cluster cluster = address.connect();
        List<String> asked = names.resolve(terminal);
        List<RemoteJob> jobs =
                asked.isEmpty() ? cluster.ourJobs() : asked.stream().map(cluster::named).toList();
        cluster.rest().get("/jobmanager/metrics");
        Waiting.pause(GATHERING);
        List<JobReport> reports = jobs.stream().map(JobReport::of).toList();
        switch (output) {
            case TABLE -> printTable(reports);
            case JSON -> {
                ArrayNode all = JsonNodeFactory.instance.arrayNode();
                reports.forEach(report -> all.add(report.toJson()));
                terminal.out().println(all.toPrettyString());
            }
            case JSONL -> reports.forEach(report -> terminal.out().println(report.toJson()));
        }
        return reports.stream().allMatch(JobReport::isWell) ? 0 : 1;
    }

    private void printTable(List<JobReport> reports) {
        Instant now = Instant.now();
        TextTable.print(
                JobReport.HEADER,
                reports.stream().map(report -> report.cells(now)).toList(),
                terminal.out());
        for (JobReport report : reports) {
            for (TableReport table : report.tables()) {
                table.line().ifPresent(line -> terminal.out().println(report.name() + ", " + line));
            }
            if (report.failure() != null) {
                terminal.warn("the last failure of " + report.name() + ": " + report.failure());
            }
        }
    }
}
