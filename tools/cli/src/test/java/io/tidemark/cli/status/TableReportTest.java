package io.tidemark.cli.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TableReportTest {
    private static final Map<String, String> RESTING =
            Map.of(
                    "scansRunning",
                    "0",
                    "scanCause",
                    "its audit is due",
                    "audits",
                    "3",
                    "stopCause",
                    "");

    private static Map<String, String> scanning(long read, long expected) {
        return Map.of(
                "scansRunning",
                "1",
                "scanCause",
                "it was truncated",
                "scanRowsRead",
                "" + read,
                "scanRowsExpected",
                "" + expected,
                "rowsMended",
                "1");
    }

    @Test
    void auditsThatFindNothingGetNoLine() {
        assertThat(TableReport.of("t", List.of(RESTING)).line()).isEmpty();
    }

    @Test
    void serversAddUpAndOnlyThoseThatScanGiveTheCause() {
        assertThat(
                        TableReport.of(
                                        "t",
                                        List.of(
                                                RESTING,
                                                scanning(1_000, 4_000),
                                                scanning(500, 600)))
                                .line())
                .contains(
                        "table 't': scanning, since it was truncated: 1,500 rows read of about"
                                + " 4,600; 2 rows mended by 0 heals and 3 audits");
    }

    @Test
    void anEstimateThatTheScanHasPassedIsLeftOut() {
        assertThat(TableReport.of("t", List.of(scanning(20, 10))).line().orElseThrow())
                .contains(": 20 rows read; 1 row mended");
    }

    @Test
    void oneServerStopsTheTable() {
        TableReport table =
                TableReport.of("t", List.of(scanning(1, 2), Map.of("stopCause", "no such table.")));
        assertThat(table.isStopped()).isTrue();
        assertThat(table.line()).contains("table 't': STOPPED: no such table.");
    }
}
