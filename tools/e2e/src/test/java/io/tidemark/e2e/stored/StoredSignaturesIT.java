package io.tidemark.e2e.stored;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.compatibility.SavedOperator;
import io.tidemark.common.format.Json;
import io.tidemark.common.plan.ScriptPlan;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.Secrets;
import io.tidemark.common.settings.JobConfiguration;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.RepairFlag;
import io.tidemark.common.state.StateSignature;
import io.tidemark.e2e.support.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/**
 * A script gets the uids and signatures that the first release stored for it. This fails if a
 * renamed constant or a reworded {@code toString} finds its way into one. It needs no server.
 */
class StoredSignaturesIT {
    private static final Path SAMPLE =
            Project.HOME.resolve("tools/e2e/src/test/resources/stored/signatures-v1");

    @Test
    void everyOperatorHasTheSignatureThatTheReleaseGaveIt() throws Exception {
        Map<String, String> flags = new HashMap<>();
        RepairFlag.RESNAPSHOT.addTo(flags, "copied@2");
        RepairFlag.FROM_NOW.addTo(flags, "counts");
        Script script = Script.read(SAMPLE.resolve("job.sql"), flags, new Secrets());
        Settings settings = Settings.of(script, Map.of(), flags);
        StreamExecutionEnvironment environment =
                new StreamExecutionEnvironment(JobConfiguration.of(new Configuration(), settings));
        ScriptPlan.of(script, settings, environment);
        Map<String, Map<String, String>> planned = new HashMap<>();
        SavedOperator.allOf(environment.getStreamGraph()).stream()
                .filter(operator -> !operator.clauses().isEmpty())
                .forEach(operator -> planned.put(operator.uid(), operator.clauses()));

        Map<String, Map<String, String>> stored = new HashMap<>();
        for (var operator :
                Json.parse(Files.readAllBytes(SAMPLE.resolve("clauses.json"))).properties()) {
            ByteWriter version1 = new ByteWriter().writeLong(1);
            operator.getValue()
                    .properties()
                    .forEach(
                            clause ->
                                    version1.writeText(clause.getKey())
                                            .writeText(clause.getValue().asText()));
            stored.put(operator.getKey(), StateSignature.read(version1.toArray()));
        }

        assertThat(planned).containsOnlyKeys(stored.keySet());
        stored.forEach((uid, clauses) -> assertThat(planned.get(uid)).as(uid).isEqualTo(clauses));
    }
}
