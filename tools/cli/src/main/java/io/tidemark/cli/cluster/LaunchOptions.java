package io.tidemark.cli.cluster;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.options.TimeOption;
import io.tidemark.common.launch.Submission;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that start a job. */
final class LaunchOptions {
    @Option(
            names = "--jar",
            paramLabel = "FILE",
            description = "The job jar. Default: tidemark-all.jar.")
    private @Nullable Path jar;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "How long to wait for the job's first checkpoint. Default: 5 min.")
    private String timeout = "5 min";

    Launcher launcher(Cluster cluster, Terminal terminal) {
        return new Launcher(cluster, terminal, TimeOption.read("--timeout", timeout));
    }

    /** Uploads the jar if the cluster lacks it. */
    Submission prepare(OutgoingScript script, Cluster cluster, Terminal terminal) {
        List<String> leftBehind = script.leftBehind();
        if (!leftBehind.isEmpty()) {
            terminal.warn(
                    "job '%s' takes %s from the cluster, not from your environment. Pass by -D what is no secret."
                            .formatted(script.name(), String.join(", ", leftBehind)));
        }
        return script.toSubmission(
                new JobJars(cluster.rest()).provide(jar != null ? jar : JobJars.bundled()));
    }
}
