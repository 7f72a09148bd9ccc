package io.tidemark.e2e.plan;

import static io.tidemark.e2e.plan.Plans.columnsOf;
import static io.tidemark.e2e.plan.Plans.plan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.error.ScriptException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WatermarkPlannerTest {
    @Test
    void aStarSelectsEveryColumn() {
        assertThat(columnsOf("SELECT * FROM m"))
                .containsExactly("id INT", "city STRING", "v INT", "ts TIMESTAMP(3)");
    }

    @Test
    void theSourcesKeyIsAddedAndTheEventTimeIsHiddenUnlessSelected() {
        assertThat(columnsOf("SELECT v + 1 AS w FROM m")).containsExactly("w INT", "id INT");
    }

    @Test
    void aTargetsKeyIsThatOfTheSource() {
        String script =
                """
                CREATE TABLE t (n INT, city STRING, PRIMARY KEY (%s) NOT ENFORCED) WITH ('connector' = 'changelog', 'topic' = 't');
                CREATE STREAM s INTO t AS SELECT id, city FROM m;
                """;
        assertThat(plan(script.formatted("n")).hasWork()).isTrue();
        assertThatThrownBy(() -> plan(script.formatted("city")))
                .hasMessageContaining("Declare PRIMARY KEY (n)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"count(*)", "_wstart"})
    void whatNeedsAWindowIsRefused(String item) {
        assertThatThrownBy(() -> columnsOf("SELECT " + item + " FROM m"))
                .isInstanceOf(ScriptException.class)
                .hasMessageContaining("window");
    }
}
