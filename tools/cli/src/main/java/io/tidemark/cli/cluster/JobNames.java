package io.tidemark.cli.cluster;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.options.DefineOption;
import io.tidemark.cli.options.JobArgument;
import io.tidemark.common.error.ScriptException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The arguments of the commands that take jobs, each by its name or by its script. */
final class JobNames {
    @Parameters(arity = "0..*", paramLabel = "JOB", description = JobArgument.DESCRIPTION)
    private List<String> jobs = new ArrayList<>();

    @Mixin private final DefineOption definitions = new DefineOption();

    List<String> resolve(Terminal terminal) {
        return jobs.stream().map(job -> nameOf(job, terminal)).distinct().toList();
    }

    private String nameOf(String job, Terminal terminal) {
        return JobArgument.isScript(job)
                ? new OutgoingScript(Path.of(job), definitions.values(), terminal.secrets()).name()
                : job;
    }

    /** The named jobs. Throws if one does not run, before the command has acted on any. */
    List<RemoteJob> running(Cluster cluster, Terminal terminal) {
        if (jobs.isEmpty()) {
            throw new ScriptException("name a job, by its 'tidemark.name' or its script.");
        }
        return resolve(terminal).stream().map(cluster::running).toList();
    }
}
