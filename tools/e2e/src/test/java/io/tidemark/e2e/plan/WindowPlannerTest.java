package io.tidemark.e2e.plan;

import static io.tidemark.e2e.plan.Plans.columnsOf;
import static io.tidemark.e2e.plan.Plans.plan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class WindowPlannerTest {
    @Test
    void theWindowsStartAndThePartitionAreAddedUnlessSelected() {
        assertThat(columnsOf("SELECT count(*) AS n FROM m PARTITION BY city INTERVAL(1h)"))
                .containsExactly("_wstart TIMESTAMP(3)", "n BIGINT", "city STRING");
        assertThat(
                        columnsOf(
                                "SELECT _wstart AS hr, city, count(*) AS n FROM m PARTITION BY city"
                                        + " INTERVAL(1h)"))
                .containsExactly("hr TIMESTAMP(3)", "city STRING", "n BIGINT");
    }

    @Test
    void anAggregateWidensItsInputOnlyWhereItMust() {
        assertThat(
                        columnsOf(
                                "SELECT sum(v) AS s, avg(v) AS a, max(v) AS x, last(city) AS l FROM"
                                        + " m SESSION(ts, 1m)"))
                .endsWith("s BIGINT", "a DOUBLE", "x INT", "l STRING");
    }

    @Test
    void windowsThatCanShareAStartAreNumbered() {
        assertThat(columnsOf("SELECT count(*) AS n FROM m COUNT_WINDOW(2)"))
                .containsExactly("_wstart TIMESTAMP(3)", "n BIGINT", "_wseq INT");
    }

    @Test
    void aTargetsKeyIsThePartitionAndEitherEndOfTheWindow() {
        String script =
                """
                CREATE TABLE t (ws TIMESTAMP(3), we TIMESTAMP(3), city STRING, PRIMARY KEY (%s) NOT ENFORCED) WITH ('connector' = 'changelog', 'topic' = 't');
                CREATE STREAM s INTO t AS SELECT _wstart, _wend, city FROM m PARTITION BY city INTERVAL(1h);
                """;
        assertThat(plan(script.formatted("we, city")).hasWork()).isTrue();
        assertThatThrownBy(() -> plan(script.formatted("ws, we")))
                .hasMessageContaining("Declare PRIMARY KEY (city, ws)");
    }
}
