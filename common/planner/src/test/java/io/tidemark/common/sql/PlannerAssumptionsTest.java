package io.tidemark.common.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.error.ScriptException;
import io.tidemark.common.flink.RowProgram;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.runtime.operators.CodeGenOperatorFactory;
import org.apache.flink.table.runtime.operators.join.stream.StreamingJoinOperator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What this package assumes of Flink's planner. A failure names the class to reread. */
class PlannerAssumptionsTest {
    private final TestSession session = new TestSession(Map.of());

    @Test
    void thePlannerHasExactlyTheNodeTypesThatWeKnow() throws IOException {
        Set<String> types = new TreeSet<>();
        Pattern name = Pattern.compile("stream-exec-([a-z-]+)");
        // The loader holds the planner as a jar within its own.
        try (ZipInputStream jar =
                new ZipInputStream(getClass().getResourceAsStream("/flink-table-planner.jar"))) {
            for (ZipEntry entry = jar.getNextEntry(); entry != null; entry = jar.getNextEntry()) {
                if (entry.getName().contains("/plan/nodes/exec/stream/")) {
                    name.matcher(new String(jar.readAllBytes(), StandardCharsets.ISO_8859_1))
                            .results()
                            .forEach(found -> types.add(found.group(1)));
                }
            }
        }
        List<String> known = new ArrayList<>(List.of("sink"));
        known.addAll(PlannedOperators.DESCRIBED_TYPES);
        known.addAll(PlannedOperators.OTHER_TYPES);
        assertThat(types)
                .as(
                        "Reread PlannedOperators, and add to FlinkEventTimeOperator a new type that"
                                + " drops late rows")
                .containsExactlyInAnyOrderElementsOf(known);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    planned!2!stream-exec-sink_upsert-compactor | SinkMaterializer()  | stream-exec-sink_upsert-compactor
                    planned!2!stream-exec-writer_upsert-materialize | SinkMaterializer() | stream-exec-writer_upsert-materialize
                    planned!2!stream-exec-calc_calc             | Project(select=[id]) | stream-exec-calc_calc
                    planned!2!stream-exec-calc_calc             | Calc(fields=[0])    | stream-exec-calc_calc
                    planned!2!stream-exec-window-join_window-join | JoinByWindow()    | stream-exec-window-join_window-join
                                                                | Calc(select=[id])   | operators without a uid
                    """)
    void aPlanWithAnUnknownNameIsRefusedAndNotGuessedAt(
            @Nullable String uid, String description, String named) {
        Transformation<?> operator = new PlaceholderSource(null);
        operator.setUid(uid == null ? null : uid.replace('!', '|'));
        operator.setDescription(description);
        assertThatThrownBy(() -> PlannedOperators.demandKnown(operator, TestSession.START))
                .isInstanceOf(ScriptException.class)
                .hasMessageContainingAll("test.sql:1:1", "(" + named + ")", "Flink 2.2");
    }

    @Test
    void anUpsertMaterializerShowsThatAQueryIsNotUniqueByAKey() {
        Query query = session.query("SELECT id, city FROM m");
        assertThat(List.of(query.isUniqueBy(List.of(0)), query.isUniqueBy(List.of(1))))
                .as("Reread Query.isUniqueBy and PlannedOperators.isUpsertMaterializer")
                .containsExactly(true, false);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void descriptionsNameTheColumnsThatAreRead(boolean otherSettings) {
        TestSession session =
                new TestSession(
                        otherSettings
                                ? Map.of(
                                        "table.exec.simplify-operator-name-enabled",
                                        "false",
                                        "table.exec.mini-batch.enabled",
                                        "true",
                                        "table.exec.mini-batch.allow-latency",
                                        "1s",
                                        "table.exec.mini-batch.size",
                                        "10")
                                : Map.of());
        session.query("SELECT city, sum(v) FROM m GROUP BY city").noteUse();
        // The watermark's column is read too.
        assertThat(session.usedColumns).as("Reread ColumnReads").containsExactly("city", "ts", "v");
    }

    @Test
    void aProjectionIsACalcAndAnAggregateIsNot() {
        assertThat(session.query("SELECT v + 1 FROM m WHERE id > 0").rowWise())
                .as("Reread Query.rowWise")
                .hasValueSatisfying(query -> assertThat(query.program().calcs()).isNotEmpty());
        assertThat(session.query("SELECT sum(v) FROM m").rowWise())
                .as("Reread Query.rowWise")
                .isEmpty();
    }

    @Test
    void aCalcsDescriptionHasItsSelectListInOrder() {
        Query query =
                session.query("SELECT SUBSTR(city, 1, 2), v, CAST(ts AS TIMESTAMP(3)) AS t FROM m");
        assertThat(List.of(query.positionOf("v"), query.positionOf("ts"), query.positionOf("city")))
                .as("Reread Query.positionOf")
                .containsExactly(1, 2, -1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    RAND()            | RAND
                    UUID()            | UUID
                    CURRENT_TIMESTAMP | CURRENT_TIMESTAMP
                    UNIX_TIMESTAMP()  | UNIX_TIMESTAMP
                    PROCTIME()        | PROCTIME_MATERIALIZE
                    """)
    void aDescriptionNamesAFunctionWhoseValueChanges(String call, String function) {
        assertThat(session.query("SELECT CAST(" + call + " AS STRING) FROM m").changingFunction())
                .as("Reread Query.changingFunction")
                .contains(function);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    v * id                       | Math.multiplyExact(
                    CAST(v AS SMALLINT)          | , 16)
                    price * price                | .fit(org.apache.flink.table.data.DecimalDataUtils.multiply(
                    CAST(price AS DECIMAL(3, 1)) | .fit(org.apache.flink.table.data.DecimalDataUtils.castToDecimal(
                    """)
    void generatedCodeHasOneAssignmentForEachOperation(String expression, String check) {
        Query query = session.query("SELECT " + expression + " FROM m");
        RowProgram checked = OverflowChecks.addTo(query.rowWise().orElseThrow().program(), query);
        assertThat(checked.calcs())
                .map(calc -> ((CodeGenOperatorFactory<?>) calc).getGeneratedClass().getCode())
                .as("Reread OverflowChecks")
                .anyMatch(code -> code.contains(check));
    }

    @Test
    void anEventTimeWindowIsKnownByItsDescription() {
        Query query =
                session.query("SELECT count(*) FROM m GROUP BY TUMBLE(ts, INTERVAL '1' HOUR)");
        assertThatThrownBy(query::insertOnly, "Reread FlinkEventTimeOperator")
                .hasMessageContaining("would drop the rows of table 'm'");
    }

    @Test
    void anUndocumentedOptionAllowsOrderByOverBoundedInput() {
        assertThatCode(session.query("SELECT id FROM m ORDER BY v")::inputs)
                .as("Reread SqlSession.SORT_AT_END")
                .doesNotThrowAnyException();
    }

    @Test
    void anErrorsTextNamesTheUnknownColumn() {
        assertThatThrownBy(() -> session.query("SELECT citi FROM m"), "Reread FlinkErrors")
                .hasMessageContaining("unknown column 'citi'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "leftType",
                "rightType",
                "leftIsOuter",
                "rightIsOuter",
                "filterNullKeys",
                "generatedJoinCondition",
                "leftStateRetentionTime",
                "rightStateRetentionTime"
            })
    void aJoinsOperatorHasItsPlanInFields(String name) {
        assertThat(FieldUtils.getField(StreamingJoinOperator.class, name, true))
                .as("Reread PlannedJoins")
                .isNotNull();
    }
}
