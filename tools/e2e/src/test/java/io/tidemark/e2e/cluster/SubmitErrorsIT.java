package io.tidemark.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.tidemark.common.launch.Submission;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is refused before a cluster has been asked anything. */
class SubmitErrorsIT {
    private static final String NAMED = "SET 'tidemark.name' = 'job';\n";

    @TempDir Path folder;

    private Outcome submit(String script, String... more) throws IOException {
        return Cli.call(
                Stream.concat(
                                Stream.of(
                                        "submit",
                                        Files.writeString(folder.resolve("job.sql"), script)
                                                .toString(),
                                        "--cluster",
                                        "127.0.0.1:" + Ports.free()),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DB_PASSWORD=5ecret",
                "URL=jdbc:postgresql://h/d?password=5ecret",
                "s3.secret-key=5ecret",
                "X=5ecret",
                "JAAS=Module required clientSecret = '5ecret';",
                "tidemark.kafka.properties.sasl.jaas.config=Module required password=\"5ecret\";"
            })
    void aSecretThatIsGivenByDefinitionIsRefusedWithAdvice(String definition) throws IOException {
        assertThat(
                        submit(
                                        NAMED
                                                + "CREATE TABLE t (id INT) WITH ('password' ="
                                                + " '${X}')",
                                        "-D",
                                        definition)
                                .error(2))
                .contains("holds a secret", "JobManager's environment", "tidemark.secrets.path")
                .doesNotContain("5ecret");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'password' = '5ecret'",
                "'password' = '${X:-5ecret}'",
                "'url' = 'jdbc:mysql://${HOST}/d?password=5ecret'"
            })
    void soIsOneInTheScript(String option) throws IOException {
        assertThat(submit(NAMED + "CREATE TABLE t (id INT) WITH (" + option + ")").error(2))
                .contains("job.sql:2:31", "holds a secret")
                .doesNotContain("5ecret");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'password' = '${X}'",
                "'password' = '${X:-}'",
                "'url' = 'jdbc:mysql://h/d?password=${X}'",
                "'properties.sasl.oauthbearer.token.endpoint.url' = 'https://login.example.com'"
            })
    void whatIsNoSecretGetsAsFarAsTheCluster(String option) throws IOException {
        assertThat(submit(NAMED + "CREATE TABLE t (id INT) WITH (" + option + ")").error(1))
                .contains("cannot reach Flink at http://127.0.0.1:", "--cluster");
    }

    @Test
    void aSavepointInTheSettingsIsRefused() throws IOException {
        String key = "execution.state-recovery.path";
        assertThat(submit(NAMED, "-D", key + "=/old").error(2)).contains(key, "--from-savepoint");
        assertThat(submit(NAMED + "SET '" + key + "' = '/old';").error(2))
                .contains(key, "--from-savepoint");
    }

    @Test
    void aJobNeedsANameThatIsKnownHere() throws IOException {
        assertThat(submit("SELECT 1").error(2)).contains("SET 'tidemark.name'");
        assertThat(submit("SET 'tidemark.name' = '${STAGE}-job'").error(2))
                .contains("job.sql:1:23", "-D");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "ftp://localhost",
                "http://me:5ecret@localhost",
                "http://local host",
                "localhost:99999"
            })
    void aWrongAddressIsAMistake(String address) {
        assertThat(Cli.call("status", "--cluster", address).error(2))
                .contains("--cluster must be")
                .doesNotContain("5ecret");
    }

    @Test
    void anotherServerIsNotTakenForFlink() throws IOException {
        HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.start();
        try {
            assertThat(
                            Cli.call(
                                            "status",
                                            "--cluster",
                                            "127.0.0.1:" + server.getAddress().getPort())
                                    .error(1))
                    .contains("does not answer as Flink does");
        } finally {
            server.stop(0);
        }
    }

    @Test
    void aSubmissionOfTheFirstFormatStillOpens() throws IOException {
        assertThat(
                        Submission.fromJson(
                                Files.readString(
                                        Project.HOME.resolve(
                                                "tools/e2e/src/test/resources/stored/submission-1.json"))))
                .isEqualTo(
                        new Submission(
                                "job.sql",
                                NAMED,
                                Map.of("tidemark.kafka", "kafka:9092"),
                                "job",
                                "0_tidemark-0.jar"));
    }
}
