package io.tidemark.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A command that the manual shows. Its text is read from the page and run by a shell, so a typo in
 * the manual fails the test that runs it. {@code ManualTest} demands a constant for each command,
 * and a test for each constant.
 */
public enum ManualCommand {
    DEMO("bin/tidemark demo"),
    DEMO_LIVE("bin/tidemark demo --live"),
    PACKAGE("mvn package.*"),
    RUN_DAILY("bin/tidemark run sql/daily.*"),
    RUN_FILE_EXAMPLE("bin/tidemark run sql/examples/.*"),
    CHECK_EXAMPLES("bin/tidemark check sql/ingest.*"),
    CHECK_EDIT("bin/tidemark check sql/\\S+ --against \\S+"),

    SANDBOX("bin/tidemark sandbox .*"),
    RUN_EXAMPLES("bin/tidemark run sql/ingest.*"),
    VERIFY_EXAMPLES("bin/tidemark verify sql/.*"),

    ONE_JOB_INIT("bin/tidemark init .* --one-job.*"),
    ONE_JOB_CHECK("bin/tidemark check job/.*"),
    ONE_JOB_RUN("bin/tidemark run job/.*"),
    ONE_JOB_STATUS("bin/tidemark status --state .*"),
    ONE_JOB_SERVE("bin/tidemark serve --state .*"),
    ONE_JOB_REJECTS("bin/tidemark rejects job/.*"),
    ONE_JOB_VERIFY("bin/tidemark verify job/\\S*"),
    ONE_JOB_REPAIR("bin/tidemark verify job/.* --repair .*"),
    ONE_JOB_LIST("bin/tidemark remove job/.* state"),
    ONE_JOB_REMOVE("bin/tidemark remove job/.* --yes"),

    RECIPE_RUN("bin/tidemark run .SCRIPT --state state"),
    RECIPE_VERIFY("bin/tidemark verify .SCRIPT"),
    RECIPE_SUBSCRIBE("bin/tidemark subscribe silent_meters .*"),
    RECIPE_REJECTS("bin/tidemark rejects .SCRIPT .*"),
    RECIPE_CHECK("bin/tidemark check .SCRIPT .*"),
    RECIPE_REBUILD("bin/tidemark run .SCRIPT .* --rebuild .*"),

    MIRROR_INIT("bin/tidemark init .* --to copy"),
    MIRROR_RUN("bin/tidemark run copy/.*"),
    MIRROR_VERIFY("bin/tidemark verify copy/.*"),
    TUTORIAL_INIT("bin/tidemark init .* --to pipeline"),

    TUTORIAL_RUN("bin/tidemark run pipeline/.*"),
    TUTORIAL_VERIFY("bin/tidemark verify pipeline/.*"),

    PRINT_TRIGGERS("bin/tidemark capture install .*"),
    REMOVE_TRIGGERS("bin/tidemark capture remove sql/capture/.*"),

    RUN_ALERTS("bin/tidemark run sql/alerts.*"),
    SUBSCRIBE_TO_TERMINAL("bin/tidemark subscribe .* --output .*"),
    SUBSCRIBE_TO_FILE("bin/tidemark subscribe .* --to .*"),
    SERVE("bin/tidemark serve"),

    SUBMIT("bin/tidemark submit .* sql/ingest.*"),
    STATUS("bin/tidemark status --cluster .*"),
    RESCALE("bin/tidemark upgrade .* parallelism.*"),
    REBUILD("bin/tidemark upgrade .* --rebuild .*"),
    SAVEPOINT("bin/tidemark savepoint .*"),
    STOP("bin/tidemark stop .*"),
    RESUME("bin/tidemark submit .* --from-savepoint .*"),

    FLINK_RUN("flink run (?!.*-s ).*"),
    FLINK_STOP("flink stop .*"),
    FLINK_RESUME("flink run .*-s .*"),

    KUBECTL_SECRET("kubectl .* create secret .*"),
    KUBECTL_APPLY("kubectl apply .*"),
    CHECK_AND_APPLY("bin/tidemark check .* && kubectl apply .*"),

    BENCH("bin/bench"),
    BENCH_QUICK("bin/bench --quick.*");

    /** The folders of the project that commands name by relative paths. */
    private static final List<String> PROJECT_FOLDERS = List.of("bin", "sql", "k8s", "target");

    private final String pattern;

    ManualCommand(String pattern) {
        this.pattern = pattern;
    }

    /** As the manual has it. */
    public String text() throws IOException {
        List<String> shown =
                Manual.commands().stream().filter(command -> command.matches(pattern)).toList();
        assertThat(shown).as("the manual's commands like " + pattern).hasSize(1);
        return shown.get(0);
    }

    /**
     * Starts it in a folder that stands for the project's root.
     *
     * @param variables the environment, with those that the command names, such as {@code BROKERS}
     * @param more further arguments, for the ports of the test's servers
     */
    public Child start(Path folder, Map<String, String> variables, String... more)
            throws IOException {
        for (String name : PROJECT_FOLDERS) {
            if (!Files.isSymbolicLink(folder.resolve(name))) {
                Files.createSymbolicLink(folder.resolve(name), Project.HOME.resolve(name));
            }
        }
        Map<String, String> environment = new HashMap<>(variables);
        environment.put("JAVA_OPTS", Child.javaOptionsIn(folder));
        // Bash replaces itself by the command, which so gets the test's signals.
        List<String> command = new ArrayList<>(List.of("bash", "-uc", text() + " \"$@\"", "bash"));
        command.addAll(List.of(more));
        return new Child(folder, environment, command);
    }

    public Outcome run(Path folder, Map<String, String> variables, String... more)
            throws IOException, InterruptedException {
        try (Child child = start(folder, variables, more)) {
            return child.outcome();
        }
    }
}
