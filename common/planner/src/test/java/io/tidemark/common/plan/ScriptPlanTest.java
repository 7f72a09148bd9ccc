package io.tidemark.common.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.error.ScriptException;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.Secrets;
import io.tidemark.common.script.Variables;
import io.tidemark.common.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScriptPlanTest {
    private static final String TABLE =
            """
            CREATE TABLE m (id INT PRIMARY KEY NOT ENFORCED, city STRING, v INT, ts TIMESTAMP(3)) WITH ('connector' = 'changelog', 'topic' = 'm');
            """;

    private final StreamExecutionEnvironment environment = new StreamExecutionEnvironment();

    private ScriptPlan plan(String statements) {
        Secrets secrets = new Secrets();
        Script script =
                Script.parse(
                        "a.sql",
                        TABLE + statements,
                        Variables.foreseen(Map.of(), secrets),
                        secrets);
        return ScriptPlan.of(script, Settings.of(script, Map.of(), Map.of()), environment);
    }

    private List<String> takeUids() {
        return environment.getStreamGraph().getStreamNodes().stream()
                .map(node -> node.getTransformationUID())
                .filter(Objects::nonNull)
                .toList();
    }

    @Test
    void statementsThatReadOneTableShareItsSource() {
        plan(
                "CREATE TOPIC a AS SELECT id, v FROM m; CREATE TOPIC b AS SELECT city, count(*)"
                        + " FROM m GROUP BY city;");
        assertThat(environment.getStreamGraph().getSourceIDs()).hasSize(1);
    }

    @Test
    void aStatementKeepsItsUidsWhenAnotherIsPutBeforeIt() {
        String counts = "CREATE TOPIC b AS SELECT city, count(*) FROM m GROUP BY city;";
        plan(counts);
        List<String> alone = takeUids();
        plan("CREATE TOPIC a AS SELECT v, count(*) FROM m GROUP BY v;" + counts);
        assertThat(alone)
                .as("Savepoints hold this uid. Reread PlannedOperators.stabilizeUids")
                .contains("topic:b/query/stream-exec-group-aggregate_group-aggregate#1");
        assertThat(takeUids()).containsAll(alone);
    }

    @Test
    void createTableAsDeclaresItsTableAndWritesIt() {
        ScriptPlan plan =
                plan(
                        "CREATE TABLE t WITH ('connector' = 'changelog', 'topic' = 't') AS SELECT"
                                + " city FROM m; SELECT * FROM t;");
        assertThat(plan.selections().get(0).shape().rowType().getFieldNames())
                .containsExactly("city");
        assertThat(takeUids()).contains("sink:t/write");
    }

    @Test
    void declarationsAndListingsAreNoWork() {
        ScriptPlan plan = plan("CREATE VIEW w AS SELECT id FROM m; SHOW TABLES;");
        assertThat(plan.listings()).hasSize(1);
        assertThatThrownBy(plan::demandWork).hasMessageContaining("nothing to run");
    }

    @Test
    void aSelectEndsOnlyIfAllItsSourcesDo() {
        assertThat(plan("SELECT 1; SELECT id FROM m;").selections())
                .map(ScriptPlan.Selection::bounded)
                .containsExactly(true, false);
    }

    @Test
    void theKeyOfAChangelogTableMayHoldNull() {
        plan("CREATE TOPIC a AS SELECT * FROM m WHERE id IS NULL;");
        // Flink would fold the condition to false, and read no table.
        assertThat(takeUids()).as("Reread NullableKeys").contains("table:m/clock");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    TRUNCATE TABLE m                   | outside the script's one streaming job
                    INSERT OVERWRITE m SELECT * FROM m | takes a plain INSERT INTO
                    """)
    void whatCannotRunInTheJobIsRefusedAtItsLine(String statement, String reason) {
        assertThatThrownBy(() -> plan(statement))
                .isInstanceOf(ScriptException.class)
                .hasMessageStartingWith("a.sql:2:")
                .hasMessageContaining(reason);
    }
}
