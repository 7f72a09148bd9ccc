package io.tidemark.cli.demo;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.LocalJobs;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.local.WorkFolder;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.plan.SiblingScripts;
import io.tidemark.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.apache.flink.api.common.time.Deadline;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tidemark demo}. */
@Command(
        name = "demo",
        description = {
            "Runs the smart-meter pipeline of sql/ on a sandbox, while readings arrive late, change"
                    + " and get deleted.",
            "Exits 0 only if every window equals PostgreSQL's own GROUP BY."
        })
public final class DemoCommand implements Callable<Integer> {
    private static final List<String> JOBS = List.of("ingest", "watermark", "window", "merge");
    private static final int HISTORY_MINUTES = 60;
    private static final int LIVE_MINUTES = 120;
    private static final Duration MINUTE = Duration.ofMillis(80);
    private static final Duration LIVE_MINUTE = Duration.ofMillis(600);
    private static final int FAULT_MINUTES = 12;
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final Terminal terminal;

    @Option(
            names = "--live",
            description = "Shows the topics on a page, and goes on writing readings until Ctrl-C.")
    private boolean live;

    public DemoCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws Exception {
        terminal.progress("Starting Kafka and PostgreSQL ...");
        try (WorkFolder folder = WorkFolder.temporary();
                Sandbox sandbox = Sandbox.startRestricted(folder.path(), 0, 0);
                Connection database = sandbox.connect("postgres")) {
            Sql.execute(database, Files.readString(scripts().resolve("postgres/meters.sql")));
            MeterReadings readings = new MeterReadings(database);
            for (int minute = 0; minute < HISTORY_MINUTES; minute++) {
                readings.writeMinute();
            }
            terminal.progress("Starting the ingest, watermark, window and merge jobs ...");
            try (LocalJobs jobs = LocalJobs.start(plan(sandbox, folder.path()), terminal);
                    DemoPage page =
                            live ? DemoPage.start(sandbox.kafkaAddress(), jobs, terminal) : null) {
                int status = run(jobs, readings, new DemoResults(database, sandbox.kafkaAddress()));
                if (page != null) {
                    goOn(jobs, readings, page);
                }
                return status;
            }
        } catch (CancellationException | IOException e) {
            // Ctrl-C also hits the programs that are starting PostgreSQL, which then fails.
            if (!terminal.awaitStop(Duration.ZERO)) {
                throw e;
            }
            terminal.progress("Stopped.");
            return Terminal.INTERRUPTED;
        }
    }

    private List<LocalScript> plan(Sandbox sandbox, Path folder) throws InterruptedException {
        Map<String, String> definitions = new HashMap<>();
        for (String side : List.of("DB", "DW")) {
            definitions.put(side + "_URL", sandbox.jdbcUrl("postgres"));
            definitions.put(side + "_USER", "postgres");
            definitions.put(side + "_PASSWORD", "");
        }
        definitions.put("tidemark.kafka", sandbox.kafkaAddress());
        definitions.put("tidemark.rejects.path", folder.resolve("rejects").toString());
        // We have just started these servers, and the topics are not meant to exist yet.
        definitions.put("tidemark.preflight", "false");
        List<Path> files =
                Stream.concat(JOBS.stream(), live ? Stream.of("alerts") : Stream.empty())
                        .map(job -> scripts().resolve(job + ".sql"))
                        .toList();
        SiblingScripts siblings = LocalScript.siblingsOf(files, definitions, terminal.secrets());
        List<LocalScript> planned = new ArrayList<>();
        for (Path file : files) {
            pause(Duration.ZERO);
            planned.add(LocalScript.plan(file, definitions, null, terminal.secrets(), siblings));
        }
        return planned;
    }

    private int run(LocalJobs jobs, MeterReadings readings, DemoResults results) throws Exception {
        await(jobs, () -> results.compare().stored() > 0);
        terminal.progress(
                "The first hour has gone through as a snapshot. Now writing live, a minute every "
                        + MINUTE.toMillis()
                        + " ms:");
        for (int minute = 1; minute <= LIVE_MINUTES && jobs.stillRun(); minute++) {
            readings.writeMinute();
            if (minute % 20 == 0) {
                terminal.progress(
                        "  %s; %s windows in the target"
                                .formatted(readings, results.compare().stored()));
            }
            pause(MINUTE);
        }
        readings.closeLastWindow();
        terminal.progress("Waiting for the last changes to commit ...");
        await(jobs, () -> results.compare().allMatch() && results.alertsAreComplete());
        if (!live) {
            jobs.stop();
            String corrected =
                    results.compare().allMatch() ? " The corrected table took them all." : "";
            terminal.progress(
                    "%s changes came too late for the final averages, and went to the rejects.%s"
                            .formatted(jobs.rejects(), corrected));
        }
        return results.print(terminal.out()) ? 0 : 1;
    }

    /**
     * Writes readings until Ctrl-C. Now and then a faulty one raises an alert, and its correction
     * withdraws it.
     */
    private void goOn(LocalJobs jobs, MeterReadings readings, DemoPage page) throws Exception {
        terminal.progress("Still writing readings. Watch them at " + page.url() + " until Ctrl-C.");
        for (int minute = 0; jobs.stillRun() && !terminal.awaitStop(LIVE_MINUTE); minute++) {
            readings.writeMinute();
            if (minute % FAULT_MINUTES == 0) {
                readings.toggleFault();
            }
        }
        jobs.stop();
    }

    /** Returns on a timeout too, so that the report shows what differs. */
    private void await(LocalJobs jobs, Callable<Boolean> condition) throws Exception {
        for (Deadline deadline = Deadline.fromNow(PATIENCE);
                deadline.hasTimeLeft() && jobs.stillRun() && !condition.call(); ) {
            pause(Duration.ofMillis(250));
        }
    }

    private void pause(Duration length) throws InterruptedException {
        if (terminal.awaitStop(length)) {
            throw new CancellationException();
        }
    }

    private static Path scripts() {
        return Path.of(System.getProperty("tidemark.home", "."), "sql");
    }
}
