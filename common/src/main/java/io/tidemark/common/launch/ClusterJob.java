package io.tidemark.common.launch;

import io.tidemark.common.error.Refusal;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.plan.ScriptPlan;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.Secrets;
import io.tidemark.common.settings.JobConfiguration;
import io.tidemark.common.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The main class behind {@code flink run JAR SCRIPT [-D KEY=VALUE]...}. */
public final class ClusterJob {
    private static final String USAGE = "Usage: flink run JAR SCRIPT [-D KEY=VALUE]...";

    private ClusterJob() {}

    public static void main(String[] args) throws Exception {
        Secrets secrets = new Secrets();
        StreamExecutionEnvironment environment =
                StreamExecutionEnvironment.getExecutionEnvironment();
        String name;
        try {
            name = plan(args, environment, secrets);
        } catch (ScriptException | Refusal e) {
            // No cause and no stack of our own: Flink prints whatever we throw.
            throw new ScriptException(Failure.of(e, secrets).message());
        }
        environment.execute(name);
    }

    private static String plan(
            String[] args, StreamExecutionEnvironment environment, Secrets secrets) {
        Map<String, String> definitions = new LinkedHashMap<>();
        Script script = Script.read(parse(args, definitions), definitions, secrets);
        Configuration cluster = Configuration.fromMap(environment.getConfiguration().toMap());
        Settings settings = Settings.of(script, cluster.toMap(), definitions);
        settings.noteSecrets(secrets);
        Configuration configuration = JobConfiguration.of(cluster, settings);
        environment.configure(configuration);

        ScriptPlan plan = ScriptPlan.of(script, settings, environment);
        if (!plan.selections().isEmpty()) {
            throw plan.selections()
                    .get(0)
                    .position()
                    .error(
                            "a cluster has nowhere to print a SELECT. Write it with INSERT INTO, or"
                                    + " use 'tidemark run'.");
        }
        plan.demandWork();
        Consumer<String> warn =
                warning -> System.err.println("warning: " + secrets.hideIn(warning));
        plan.warnings().forEach(warn);
        if (!configuration.contains(CheckpointingOptions.CHECKPOINTS_DIRECTORY)) {
            warn.accept(
                    "checkpoints are kept in the JobManager's memory, which holds little. Set '"
                            + CheckpointingOptions.CHECKPOINTS_DIRECTORY.key()
                            + "'.");
        }
        plan.preflight(warn);
        return configuration.get(PipelineOptions.NAME);
    }

    private static Path parse(String[] args, Map<String, String> definitions) {
        List<String> scripts = new ArrayList<>();
        for (Iterator<String> rest = List.of(args).iterator(); rest.hasNext(); ) {
            String argument = rest.next();
            if (!argument.startsWith("-D")) {
                scripts.add(argument);
                continue;
            }
            String definition =
                    argument.equals("-D") && rest.hasNext() ? rest.next() : argument.substring(2);
            int equals = definition.indexOf('=');
            if (equals < 1) {
                throw new ScriptException("-D takes KEY=VALUE. " + USAGE);
            }
            definitions.put(definition.substring(0, equals), definition.substring(equals + 1));
        }
        if (scripts.size() != 1) {
            throw new ScriptException("Name exactly one script. " + USAGE);
        }
        return Path.of(scripts.get(0));
    }
}
