package io.tidemark.cli.operate;

import static java.util.Objects.requireNonNullElse;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.console.TextTable;
import io.tidemark.cli.console.TextWidth;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.options.ScriptArguments;
import io.tidemark.cli.output.OutputFormat;
import io.tidemark.cli.status.Amounts;
import io.tidemark.cli.status.JobReport;
import io.tidemark.common.change.Reject;
import io.tidemark.common.connector.Endpoint;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.files.LineFileSink;
import io.tidemark.common.rejects.RejectCause;
import io.tidemark.common.settings.Settings;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tidemark rejects}. */
@Command(
        name = "rejects",
        description = {
            "Counts the records that the scripts' jobs have rejected, by table and cause.",
            "It reads their folders, their topics and the tables tidemark_rejects. The jobs need"
                    + " not run."
        })
public final class RejectsCommand implements Callable<Integer> {
    private static final List<String> COUNTS =
            List.of("job", "table", "reason", "records", "cause");
    private static final List<String> RECORDS =
            List.of("job", "table", "stream", "reason", "position", "detail", "record");

    /** Past so many, the causes of a table are counted as one. */
    private static final int MOST_CAUSES = 1_000;

    private record Cause(String job, String table, String reason, String text) {}

    private final Terminal terminal;
    @Mixin private final ScriptArguments scripts = new ScriptArguments();
    @Mixin private final PlaceOption where = new PlaceOption();

    @Option(
            names = "--output",
            paramLabel = "FORMAT",
            description =
                    "Prints the records, as table, jsonl or csv. The counts then go to standard"
                            + " error.")
    private @Nullable OutputFormat output;

    private final Map<Cause, Long> counts = new LinkedHashMap<>();
    private final Set<String> places = new LinkedHashSet<>();

    public RejectsCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        Map<String, JobReport> known = new HashMap<>();
        where.find()
                .ifPresent(
                        place ->
                                where.namesOf(scripts, terminal.secrets())
                                        .forEach(name -> known.put(name, place.report(name))));
        List<LocalScript> planned =
                where.plan(scripts.files(), scripts.definitions(), terminal.secrets());
        try (OutputFormat.TextRows records =
                output == null ? null : output.open(RECORDS, terminal.out())) {
            for (LocalScript script : planned) {
                read(
                        script,
                        known.get(script.name()),
                        reject -> {
                            count(script.name(), reject);
                            if (records != null) {
                                records.add(cellsOf(script.name(), reject));
                            }
                        });
            }
        }
        printCounts();
        return 0;
    }

    private void read(LocalScript script, @Nullable JobReport job, Consumer<Reject> reader) {
        // The job knows best where it has put them, unless the caller names a copy.
        Optional<String> folder =
                Optional.ofNullable(scripts.definitions().get(Settings.REJECTS_PATH.key()))
                        .or(() -> Optional.ofNullable(job).map(JobReport::rejectsFolder))
                        .or(script.plan()::rejectsFolder);
        for (Footprint footprint : script.plan().footprints()) {
            Endpoint endpoint = footprint.endpoints().get(0);
            if (endpoint.isTopic(Endpoint.Access.REJECTS)) {
                places.add("topic " + endpoint.name());
                // It has the same ones as a folder.
                folder = Optional.empty();
            } else if (endpoint.access() == Endpoint.Access.WRITE
                    && endpoint.kind() != Endpoint.Kind.TOPIC
                    && !endpoint.server().isEmpty()) {
                places.add("tidemark_rejects at " + endpoint.server());
            }
            footprint.readRejects(reader);
        }
        if (folder.isPresent()) {
            places.add(folder.get());
            boolean isThere =
                    RejectFolder.read(LineFileSink.absolute(folder.get()), script.name(), reader);
            if (!isThere
                    && job != null
                    && requireNonNullElse(job.figures().rejected(), 0L) > 0
                    && counts.keySet().stream().noneMatch(cause -> cause.job.equals(job.name()))) {
                terminal.warn(
                        "%s counts rejects, but this machine has no folder %s. They show at the job's next checkpoint, where that folder is mounted."
                                .formatted(job.name(), folder.get()));
            }
        }
    }

    private void count(String job, Reject reject) {
        Cause cause =
                new Cause(
                        job,
                        reject.table(),
                        reject.reason().text(),
                        RejectCause.of(reject.detail()));
        boolean hasRoom = counts.size() < MOST_CAUSES || counts.containsKey(cause);
        counts.merge(
                hasRoom ? cause : new Cause(job, cause.table, cause.reason, "other causes"),
                1L,
                Long::sum);
    }

    private static List<@Nullable String> cellsOf(String job, Reject reject) {
        return Arrays.asList(
                job,
                reject.table(),
                reject.stream(),
                reject.reason().text(),
                reject.position(),
                reject.detail(),
                reject.record());
    }

    private void printCounts() {
        List<List<String>> rows =
                counts.entrySet().stream()
                        .sorted(Map.Entry.<Cause, Long>comparingByValue().reversed())
                        .map(
                                count ->
                                        List.of(
                                                count.getKey().job,
                                                count.getKey().table,
                                                count.getKey().reason,
                                                Amounts.count(count.getValue()),
                                                count.getKey().text))
                        .toList();
        if (rows.isEmpty()) {
            terminal.progress(
                    TextWidth.printable("No rejects in " + String.join(", ", places) + "."));
        } else if (output == null) {
            TextTable.print(COUNTS, rows, terminal.out());
        } else {
            TextTable.linesOf(COUNTS, rows).forEach(terminal::progress);
        }
    }
}
