package io.tidemark.cli.operate;

import io.tidemark.cli.cluster.ClusterPlace;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.local.StateFolder;
import io.tidemark.cli.options.ScriptArguments;
import io.tidemark.cli.status.JobPlace;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.script.Secrets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options {@code --state} and {@code --cluster}, of which a command takes one. */
public final class PlaceOption {
    @Option(
            names = "--state",
            paramLabel = "DIR",
            description = "The folder that 'tidemark run' was given.")
    private @Nullable Path state;

    @Option(
            names = "--cluster",
            paramLabel = "URL",
            description = "The address of Flink's web page, such as http://localhost:8081.")
    private @Nullable String cluster;

    public Optional<JobPlace> find() {
        if (state != null && cluster != null) {
            throw new ScriptException(
                    "a job runs under --state or on a --cluster. Give only one of the two.");
        }
        return state != null
                ? Optional.of(new StateFolder(state))
                : Optional.ofNullable(cluster).map(ClusterPlace::new);
    }

    public JobPlace require() {
        return find().orElseThrow(
                        () ->
                                new ScriptException(
                                        "say where the jobs run: --state DIR for 'tidemark run', or"
                                                + " --cluster URL."));
    }

    String nameOf(Path script, Map<String, String> definitions, Secrets secrets) {
        return cluster == null
                ? LocalScript.nameOf(script, definitions, secrets)
                : ClusterPlace.nameOf(script, definitions, secrets);
    }

    /** Plans the scripts as their jobs have, as far as this machine can. */
    List<LocalScript> plan(List<Path> files, Map<String, String> definitions, Secrets secrets) {
        return LocalScript.planAll(files, definitions, state, secrets);
    }

    /** The names, as the scripts give them. It connects to nothing, and so is quick. */
    public List<String> namesOf(ScriptArguments scripts, Secrets secrets) {
        return scripts.files().stream()
                .map(file -> nameOf(file, scripts.definitions(), secrets))
                .toList();
    }
}
