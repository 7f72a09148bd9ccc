package io.tidemark.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An overflow in a running job, with Kafka on both sides. */
class OverflowIT {
    @TempDir Path folder;

    @Test
    void aWindowIsRejectedUntilItFitsAgainAlsoAcrossARestart() throws Exception {
        TestTopic in = TestTopic.unborn().create(1);
        TestTopic out = TestTopic.unborn();
        String script =
                """
                CREATE TABLE m (id INT, ts TIMESTAMP(3), v BIGINT, PRIMARY KEY (id) NOT ENFORCED) WITH (%s);
                CREATE TABLE a (ts TIMESTAMP(3), total BIGINT, PRIMARY KEY (ts) NOT ENFORCED) WITH (%s);
                CREATE STREAM s TRIGGER AT_ONCE INTO a AS SELECT sum(v) FROM m INTERVAL(1h);
                """
                        .formatted(in.options(), out.options());
        String[] state = {"--state", folder.resolve("state").toString()};
        String message = "{'id':%d,'ts':'2025-01-01 0%d:00:00','v':%d}";

        in.send(0, message.formatted(1, 0, 5));
        try (Cli job = Cli.start(folder, script, state)) {
            job.until(() -> assertThat(out.table()).containsExactly("2025-01-01 00:00:00,5"));
            in.send(0, message.formatted(2, 0, Long.MAX_VALUE), message.formatted(3, 1, 7));
            job.until(() -> assertThat(out.table()).containsExactly("2025-01-01 01:00:00,7"));
        }
        assertThat(Cli.rejects(folder))
                .map(reject -> reject.get("detail").asText())
                .singleElement()
                .asString()
                .contains("sum in stream 's'", "BIGINT");

        in.send(0, message.formatted(2, 0, 1));
        try (Cli job = Cli.start(folder, script, state)) {
            job.until(
                    () ->
                            assertThat(out.table())
                                    .containsExactly(
                                            "2025-01-01 00:00:00,6", "2025-01-01 01:00:00,7"));
        }
    }
}
