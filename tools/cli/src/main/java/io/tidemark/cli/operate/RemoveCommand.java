package io.tidemark.cli.operate;

import static java.util.stream.Collectors.toSet;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.console.TextWidth;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.local.RunningJobs;
import io.tidemark.cli.options.ScriptArguments;
import io.tidemark.cli.status.JobPlace;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.Leftover;
import io.tidemark.common.error.NonRecoverableException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tidemark remove}. */
@Command(
        name = "remove",
        description = {
            "Lists what a stopped pipeline has installed: slots, publications, triggers, our"
                    + " tables, the topics between its jobs, and its state.",
            "With --yes it removes that. It never touches a target's rows, or what another job"
                    + " uses."
        })
public final class RemoveCommand implements Callable<Integer> {
    private final Terminal terminal;
    @Mixin private final ScriptArguments scripts = new ScriptArguments();
    @Mixin private final PlaceOption where = new PlaceOption();

    @Option(names = "--yes", description = "Removes what is listed. That cannot be undone.")
    private boolean yes;

    public RemoveCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        Optional<JobPlace> place = where.find();
        place.ifPresent(this::demandStopped);
        List<LocalScript> planned =
                where.plan(scripts.files(), scripts.definitions(), terminal.secrets());
        for (LocalScript script : planned) {
            if (RunningJobs.includes(script)) {
                throw runs(script.name());
            }
        }
        List<Leftover> all = find(planned, place);
        List<Leftover> due = all.stream().filter(part -> part.keptBecause() == null).toList();
        for (Leftover part : all) {
            if (terminal.isStopping()) {
                return Terminal.INTERRUPTED;
            }
            String verb = part.keptBecause() != null ? "keep" : yes ? "removed" : "remove";
            if (yes && part.keptBecause() == null) {
                part.removal().run();
            }
            String reason = part.keptBecause() == null ? "" : ", since " + part.keptBecause();
            terminal.out()
                    .println(
                            TextWidth.printable(
                                    "%-7s  %s: %s%s"
                                            .formatted(verb, part.place(), part.name(), reason)));
        }
        if (place.isEmpty()) {
            terminal.warn(
                    "without --state or --cluster, the jobs' saved state is left, and a job on a"
                            + " cluster is noticed only by its replication slot.");
        }
        if (due.isEmpty()) {
            terminal.progress("There is nothing to remove.");
        } else if (!yes) {
            terminal.progress(
                    "Nothing was removed. To remove that, run the same command with --yes.");
        }
        return 0;
    }

    /** A job that is unknown there has no state left, but may have left the rest. */
    private void demandStopped(JobPlace place) {
        List<String> known = place.names();
        for (String name : where.namesOf(scripts, terminal.secrets())) {
            if (place.runs(name)) {
                throw runs(name);
            } else if (!known.contains(name)) {
                terminal.warn(
                        "job '%s' is unknown there, so none of its state is listed."
                                .formatted(name));
            }
        }
    }

    private static NonRecoverableException runs(String job) {
        return new NonRecoverableException(
                "job '%s' runs, so nothing is removed. Stop it first.".formatted(job));
    }

    /** The state comes first, so that no job resumes from it after a removal was cut short. */
    private static List<Leftover> find(List<LocalScript> planned, Optional<JobPlace> place) {
        Footprint.Retired pipeline =
                new Footprint.Retired(
                        planned.stream().map(LocalScript::name).collect(toSet()),
                        planned.stream()
                                .flatMap(script -> script.plan().endpoints().stream())
                                .toList(),
                        RunningJobs::anyUses);
        List<Leftover> found = new ArrayList<>();
        for (LocalScript script : planned) {
            place.ifPresent(jobs -> found.addAll(jobs.stateOf(script.name())));
        }
        for (LocalScript script : planned) {
            for (Footprint footprint : script.plan().footprints()) {
                found.addAll(footprint.installed(pipeline));
            }
        }
        Map<List<String>, Leftover> all = new LinkedHashMap<>();
        found.forEach(part -> all.putIfAbsent(List.of(part.place(), part.name()), part));
        return List.copyOf(all.values());
    }
}
