package io.tidemark.cli.cluster;

import io.tidemark.common.error.ScriptException;
import io.tidemark.common.launch.Submission;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.Secrets;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.Variables;
import io.tidemark.common.settings.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.StateRecoveryOptions;

/** A script that is about to go to a cluster, which fills in its variables. */
final class OutgoingScript {
    private static final String SECRET_ADVICE =
            "Anyone who can open Flink's web page could read it. Write ${NAME} in the script, and"
                    + " set NAME in the JobManager's environment, or as a file in the folder '"
                    + Variables.SECRETS_PATH
                    + "' there.";

    private final Path file;
    private final String text;
    private final Map<String, String> definitions;
    private final Variables variables;
    private final Script script;

    OutgoingScript(Path file, Map<String, String> definitions, Secrets secrets) {
        this.file = file;
        this.text = Script.textOf(file);
        this.definitions = definitions;
        this.variables = Variables.foreseen(definitions, secrets);
        this.script = Script.parse(file.toString(), text, variables, secrets);
        String savepoint = StateRecoveryOptions.SAVEPOINT_PATH.key();
        if (definitions.containsKey(savepoint) || script.setting(savepoint).isPresent()) {
            throw new ScriptException(
                    "%s: '%s' would stay with the job, and take each upgrade back to that state. Remove it, and use --from-savepoint."
                            .formatted(file, savepoint));
        }
    }

    /**
     * The job's {@code tidemark.name}. It must be set, because two pipelines may each have a
     * window.sql.
     */
    String name() {
        String key = Settings.NAME.key();
        if (definitions.containsKey(key)) {
            return definitions.get(key);
        }
        if (script.setting(key).isEmpty()) {
            throw new ScriptException(
                    file + ": a job on a cluster needs a name. Add SET '" + key + "' = '...';");
        }
        Token name = script.setting(key).orElseThrow().value();
        if (!Variables.isKnown(name.value())) {
            throw name.error("the job's name depends on a variable. Pass that by -D.");
        }
        return name.value();
    }

    void demandNoSecrets() {
        definitions.forEach(
                (key, value) -> {
                    if (!Secrets.certainIn(key, value).isEmpty()) {
                        throw new ScriptException(
                                "-D " + key + " holds a secret. " + SECRET_ADVICE);
                    }
                });
        for (SqlStatement statement : script.statements()) {
            for (SqlStatement.Assignment pair : statement.assignments()) {
                String key = pair.key().value();
                if (Secrets.certainIn(key, pair.value().value()).stream()
                        .anyMatch(Variables::isKnown)) {
                    String problem = "'" + key + "' holds a secret that the script or a -D gives. ";
                    throw pair.key().error(problem + SECRET_ADVICE);
                }
            }
        }
    }

    /** The variables that are set in this process's environment, which the cluster does not see. */
    List<String> leftBehind() {
        return variables.undefined().stream().filter(System.getenv()::containsKey).toList();
    }

    Submission toSubmission(String jar) {
        return new Submission(file.toString(), text, definitions, name(), jar);
    }
}
