package io.tidemark.e2e.plan;

import static io.tidemark.e2e.plan.Checks.check;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An error names only repair flags that the same check accepts. {@link AdviceIT} runs them. */
public class AdviceTest {
    static final String TABLES =
            """
            CREATE TABLE m (id INT, ts TIMESTAMP(3), v INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'changelog', 'path' = '${DIR:-.}/m.jsonl');
            CREATE TABLE bag WITH ('connector' = 'changelog', 'topic' = 'bag') LIKE m (EXCLUDING ALL);
            CREATE VIEW joined AS SELECT a.ts, b.v FROM m a JOIN m b ON a.id = b.id;
            """;
    static final String SUMS =
            "CREATE STREAM sums INTO a AS SELECT sum(v) AS v FROM m INTERVAL(1h);";
    private static final Map<String, String> STATEMENTS =
            Map.of(
                    "sums", SUMS + "CREATE TOPIC sums_out AS SELECT * FROM a;",
                    "up",
                            "CREATE STREAM up INTO b AS SELECT sum(v) FROM a INTERVAL(1d); CREATE"
                                    + " TOPIC up_out AS SELECT * FROM b;",
                    "other",
                            "CREATE STREAM other INTO c AS SELECT max(v) FROM m INTERVAL(1d);"
                                    + " CREATE TOPIC other_out AS SELECT * FROM c;",
                    "copy", "CREATE TOPIC copied AS SELECT * FROM a;",
                    "count", "CREATE TOPIC counted AS SELECT count(*) FROM a;");
    private static final Pattern FLAGS =
            Pattern.compile("--[a-z-]+ \\w+(?: --[a-z-]+ \\w+)*(?= to |\\.)");

    @TempDir Path folder;

    private static String script(String from, String statements) {
        return TABLES
                + String.join("", Stream.of(statements.split(" ")).map(STATEMENTS::get).toList())
                        .replace("FROM m", "FROM " + from);
    }

    /** Each way out that a message names, as its arguments. */
    static List<String> advisedIn(String message) {
        return FLAGS.matcher(message).results().map(flags -> flags.group()).toList();
    }

    private void assertAdvice(String old, String edited, @Nullable String ways) throws IOException {
        String against = "--against=" + Files.writeString(folder.resolve("old.sql"), old);
        Outcome refused = check(folder, edited, against);

        assertThat(refused.status()).as(refused.err()).isEqualTo(1);
        List<String> advised =
                advisedIn(
                        refused.out()
                                .lines()
                                .filter(line -> line.startsWith("  refused"))
                                .findFirst()
                                .orElseThrow());
        for (String flags : advised) {
            Outcome followed = check(folder, edited, (against + " " + flags).split(" "));
            assertThat(followed.status()).as("%s: %s", flags, followed).isZero();
        }
        assertThat(String.join(" / ", advised)).isEqualTo(ways == null ? "" : ways);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    m      | sums other | --rebuild sums / --from-now sums
                    m      | sums up    | --rebuild sums --rebuild up / --from-now sums --from-now up
                    bag    | sums other | --rebuild other --rebuild sums / --from-now sums
                    joined | sums       | --rebuild sums
                    m      | sums count |
                    """)
    void anEditedStreamIsToldOnlyOfFlagsThatWork(
            String from, String statements, @Nullable String ways) throws IOException {
        String old = script(from, statements);
        assertAdvice(old, old.replace("(1h)", "(2h)"), ways);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    m      | copy  | --rebuild sums / --from-now copied
                    m      | up    | --rebuild sums --rebuild up / --from-now up
                    m      | count | --from-now counted
                    joined | copy  | --rebuild sums / --from-now copied
                    bag    | other | --rebuild other --rebuild sums / --from-now other
                    """)
    void anAddedStatementIsToldOnlyOfFlagsThatWork(String from, String added, String ways)
            throws IOException {
        assertAdvice(script(from, "sums"), script(from, "sums " + added), ways);
    }

    static String row(int id, int hour) {
        return "{'id':%d,'ts':'2025-01-01 0%d:00:00','v':%1$d}".formatted(id, hour);
    }

    @Test
    void theKubernetesRunbookAppliesOnlyAnEditThatFits() throws IOException {
        List<String> steps =
                Files.readAllLines(Project.HOME.resolve("docs/kubernetes.md")).stream()
                        .filter(line -> line.startsWith("bin/tidemark check "))
                        .flatMap(line -> Stream.of(line.split(" && ")))
                        .toList();
        assertThat(steps).hasSize(2).endsWith("kubectl apply -k k8s/overlays/minio");
        // With its columns declared, the script needs no broker.
        String deployed =
                Files.writeString(
                                folder.resolve("deployed.sql"),
                                Files.readString(Path.of(Project.script("window")))
                                        .replace(
                                                "TABLE testdb.meters WITH",
                                                "TABLE testdb.meters (meter_id INT, ts"
                                                        + " TIMESTAMP(3), voltage DOUBLE, location"
                                                        + " STRING, PRIMARY KEY (meter_id, ts) NOT"
                                                        + " ENFORCED) WITH"))
                        .toString();
        Path edited =
                Files.writeString(
                        folder.resolve("window.sql"),
                        Files.readString(Path.of(deployed)).replace("(10m)", "(5m)"));
        String check =
                steps.get(0)
                        .replace("bin/tidemark ", "")
                        .replace("sql/window.sql", edited.toString())
                        .replace("$DEPLOYED", deployed)
                        .replace("$BROKERS", "127.0.0.1:" + Ports.free());

        Outcome refused = Cli.call(check.split(" "));

        assertThat(refused.status()).isEqualTo(1);
        String flags =
                String.join(
                        " ",
                        advisedIn(refused.out()).stream()
                                .filter(way -> way.startsWith("--rebuild"))
                                .toList());
        assertThat(Cli.call((check + " " + flags).split(" ")).status()).as(flags).isZero();
    }

    @Test
    void fromNowIsRefusedWithoutStateSinceEveryRowWouldCome() throws IOException {
        Checks.write(folder, row(1, 1));
        String script = TABLES + SUMS + "SELECT v FROM a;";

        assertThat(Cli.run(folder, script, "--from-now", "sums").error(2))
                .contains("no saved state", "Remove the flag");
    }
}
