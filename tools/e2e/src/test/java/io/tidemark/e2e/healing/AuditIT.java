package io.tidemark.e2e.healing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.SlowWriters;
import io.tidemark.e2e.support.TestTopic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The audit finds what neither the log, a trigger nor the catalog tells, and nothing else. */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MYSQL"})
class AuditIT extends OnEachDatabase {
    private static final String THREE_CHANGES =
            "UPDATE $t SET v = 0 WHERE id = 1; DELETE FROM $t WHERE id = 2; INSERT INTO $t VALUES"
                    + " (31, 0)";

    /** The tables with the default interval show that nothing else has noticed the changes. */
    @Test
    void rowsThatChangeWithTheLogAndTheTriggersOffAreMended() throws Exception {
        Map<String, TestTopic> audited = new HashMap<>();
        List<TestTopic> unaudited = new ArrayList<>();
        for (String method : METHODS) {
            String table = "by_" + method;
            Tables.create(database, table, table + "_twin");
            audited.put(table, capture.copy(database, table, "method=" + method, AUDIT_OFTEN));
            unaudited.add(capture.copy(database, table + "_twin", "method=" + method));
        }
        try (Cli job = capture.startAndCatchUp()) {
            for (String suffix : List.of("_twin", "")) {
                Tables.changeUnlogged(database, "by_log" + suffix, THREE_CHANGES);
                Tables.changeUntriggered(database, "by_trigger" + suffix, THREE_CHANGES);
            }
            for (var copy : audited.entrySet()) {
                String table = Tables.fullName(database, copy.getKey());
                job.until(
                        () ->
                                copy.getValue()
                                        .assertTable(database.rows("SELECT id, v FROM " + table)));
                job.until(() -> assertThat(job.err()).contains("table " + table + " has mended"));
            }
            onEach("INSERT INTO $t_twin VALUES (0, 0)");
            for (TestTopic twin : unaudited) {
                job.until(() -> assertThat(twin.table()).contains("0,0"));
                assertThat(twin.table()).contains("1,10", "2,20").doesNotContain("31,0");
            }
        }
    }

    /** Each unlogged change shows that one more audit has run under the load. */
    @Test
    void anAuditUnderLoadMendsNoRowThatTheLogBrings() throws Exception {
        int audits = 4;
        Tables.create(database, "by_log", "by_trigger");
        TestTopic copy = capture.copy(database, "by_log", AUDIT_OFTEN);
        capture.copy(database, "by_trigger", "method=trigger", AUDIT_OFTEN);
        try (Cli job = capture.startAndCatchUp()) {
            try (SlowWriters logged =
                            Versions.startCounting(database, "by_log", new AtomicInteger());
                    SlowWriters triggered =
                            Versions.startCounting(database, "by_trigger", new AtomicInteger())) {
                for (int id = 1; id <= audits; id++) {
                    String mended = id + ",0";
                    Tables.changeUnlogged(
                            database, "by_log", "UPDATE $t SET v = 0 WHERE id = " + id);
                    job.until(() -> assertThat(copy.table()).contains(mended));
                }
            }
            job.until(capture::assertCopies);
            Versions.assertEachCountOnce(copy);
            assertThat(job.stop().err().lines().filter(line -> line.contains("has mended")))
                    .hasSize(audits)
                    .allMatch(line -> line.contains("by_log has mended 1 row"));
        }
    }
}
