package io.tidemark.e2e.plan;

import io.tidemark.common.plan.ScriptPlan;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.Secrets;
import io.tidemark.common.script.Variables;
import io.tidemark.common.settings.Settings;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Plans statements over one table, {@code m}, without the command line. */
final class Plans {
    private static final String TABLE =
            """
            CREATE TABLE m (id INT PRIMARY KEY NOT ENFORCED, city STRING, v INT, ts TIMESTAMP(3)) WITH ('connector' = 'changelog', 'topic' = 'm');
            """;

    private Plans() {}

    static ScriptPlan plan(String statements) {
        Secrets secrets = new Secrets();
        Script script =
                Script.parse(
                        "a.sql",
                        TABLE + statements,
                        Variables.foreseen(Map.of(), secrets),
                        secrets);
        return ScriptPlan.of(
                script, Settings.of(script, Map.of(), Map.of()), new StreamExecutionEnvironment());
    }

    /** The columns of a stream's result, as later statements see them. */
    static List<String> columnsOf(String select) {
        return plan("CREATE STREAM s INTO a AS " + select + "; SELECT * FROM a;")
                .selections()
                .get(0)
                .shape()
                .rowType()
                .getFields()
                .stream()
                .map(field -> field.getName() + " " + field.getType().asSummaryString())
                .toList();
    }
}
