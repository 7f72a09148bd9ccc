package io.tidemark.e2e.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("It looks at all threads of the JVM.")
class KafkaClientThreadsIT {
    @TempDir Path folder;

    @Test
    void aJobLeavesNoKafkaClientBehind() throws Exception {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        TestTopic in = TestTopic.unborn().create(1);
        TestTopic out = TestTopic.unborn();
        in.send(0, "{'id':1}");
        try (Cli job =
                Cli.start(
                        folder,
                        "CREATE TABLE a (id INT) WITH (%s); CREATE TABLE b (id INT) WITH (%s); INSERT INTO b SELECT * FROM a;"
                                .formatted(in.options(), out.options()))) {
            job.until(() -> assertThat(out.read()).isNotEmpty());
        }

        Eventually.holds(
                () ->
                        assertThat(Thread.getAllStackTraces().keySet())
                                .filteredOn(thread -> !before.contains(thread))
                                .noneMatch(
                                        thread ->
                                                thread.getName()
                                                        .matches("kafka-(admin|producer)-.*")));
    }
}
