package io.tidemark.e2e.queries;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** sql/utility.sql, against PostgreSQL's {@code lag}. */
class UtilityIT {
    private static final String STEPS =
            """
            WITH pairs AS (SELECT *, lag(kwh) OVER (PARTITION BY meter_id ORDER BY ts) AS earlier FROM readings WHERE kwh IS NOT NULL),
            steps AS (SELECT *, CASE WHEN kwh < earlier THEN kwh ELSE coalesce(kwh - earlier, 0.000) END AS step FROM pairs)
            """;

    @TempDir Path folder;

    @Test
    void hoursAddUpToDaysThroughResetsGapsAndCorrections() throws Exception {
        try (TestDatabase grid = TestDatabase.create()) {
            grid.execute(Files.readString(Project.SQL.resolve("postgres/utility.sql")));
            try (Cli job =
                    Cli.start(
                            folder,
                            Files.readString(Project.SQL.resolve("utility.sql")),
                            "-D",
                            "DB_URL=" + grid.url(),
                            "-D",
                            "DW_URL=" + grid.url())) {
                job.until(() -> assertRight(grid));
                grid.execute(
                        """
                        DELETE FROM readings WHERE ts BETWEEN '2025-06-01 22:10' AND '2025-06-02 01:20';
                        UPDATE readings SET kwh = 3 WHERE ts = '2025-06-01 04:45';
                        UPDATE readings SET kwh = NULL WHERE ts = '2025-06-01 08:00';
                        INSERT INTO readings SELECT 2, ts + interval '1 min', 2 * kwh FROM readings;
                        INSERT INTO readings VALUES (1, '2025-05-31 23:00', 3990)
                        """);
                job.until(() -> assertRight(grid));
                assertThat(
                                Cli.verify(
                                                folder,
                                                "--settle",
                                                "0",
                                                "-D",
                                                "DB_URL=" + grid.url(),
                                                "-D",
                                                "DW_URL=" + grid.url())
                                        .status())
                        .isZero();
            }
        }
    }

    private static void assertRight(TestDatabase grid) throws SQLException {
        assertThat(grid.rows("SELECT hr, meter_id, kwh FROM hourly_use"))
                .isEqualTo(
                        grid.rows(
                                STEPS
                                        + "SELECT date_trunc('hour', ts), meter_id, sum(step) FROM"
                                        + " steps GROUP BY 1, 2"));
        assertThat(grid.rows("SELECT d, meter_id, kwh, more_than_before FROM daily_use"))
                .isEqualTo(
                        grid.rows(
                                STEPS
                                        + """
                                        SELECT *, kwh - lag(kwh) OVER (PARTITION BY meter_id ORDER BY d)
                                        FROM (SELECT date_trunc('day', ts) AS d, meter_id, sum(step) AS kwh FROM steps GROUP BY 1, 2) days
                                        """));
        assertThat(grid.rows("SELECT meter_id, ts, fell_from FROM resets"))
                .isNotEmpty()
                .isEqualTo(
                        grid.rows(
                                STEPS
                                        + "SELECT meter_id, ts, earlier FROM steps WHERE kwh <"
                                        + " earlier"));
    }
}
