package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.ChangesTimeZone;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.TimeZone;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Polling by timestamp, while the server's clocks go back by an hour. */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MYSQL"})
@ChangesTimeZone
class RepeatedHourIT {
    @Parameter DatabaseProduct product;
    @TempDir Path folder;
    @AutoClose TestDatabase database;
    private CaptureJob capture;

    @BeforeEach
    void createTable() throws SQLException {
        database = TestDatabase.create(product);
        capture = new CaptureJob(folder);
        database.execute(
                "CREATE TABLE m (id int PRIMARY KEY, v text, changed %s); CREATE INDEX by_time ON m (changed)"
                        .formatted(database.pick("timestamp(0)", "datetime")));
    }

    private static String insert(int id) {
        return "INSERT INTO m VALUES (%1$d, 'v%1$d', now())".formatted(id);
    }

    @Test
    void aRepeatedHourAndAStampFromTheFutureHideNoRow() throws Exception {
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Kathmandu"));
        capture.copy(
                database, "m", "method=timestamp", "cursor-column=changed", "compare-interval=0 s");
        Instant change = Instant.ofEpochSecond(Instant.now().getEpochSecond() + 9);
        String zone = installZone(change);
        try (Cli job = capture.start()) {
            database.execute(
                    database.pick("SET timezone = '%s'", "SET time_zone = '%s'").formatted(zone));
            database.execute(insert(1) + "; " + insert(2).replace("now()", "'2099-01-01'"));
            String oldest = "SELECT id FROM m ORDER BY changed, id LIMIT 1";
            for (int id = 10; id < 200 && database.number(oldest) == 1; id++) {
                database.execute(insert(id));
                job.until(capture::assertCopies);
            }
            database.execute(insert(1_000));
            job.until(capture::assertCopies);
            assertThat(database.rows(oldest)).as("the clock has gone back").doesNotContain("1");
        } finally {
            database.execute(database.pick("SELECT 1", "SET GLOBAL time_zone = '+08:00'"));
        }
    }

    /** Makes the server's zone one that goes from +02:00 to +01:00 at a given moment. */
    private String installZone(Instant change) throws SQLException {
        if (product == DatabaseProduct.MYSQL) {
            database.execute(
                    """
                    INSERT INTO mysql.time_zone VALUES (1, 'N'); INSERT INTO mysql.time_zone_name VALUES ('Test/Fall', 1);
                    INSERT INTO mysql.time_zone_transition_type VALUES (1, 0, 7200, 1, 'S'), (1, 1, 3600, 0, 'W');
                    INSERT INTO mysql.time_zone_transition VALUES (1, 0, 0), (1, %d, 1); SET GLOBAL time_zone = 'Test/Fall'
                    """
                            .formatted(change.getEpochSecond()));
            return "Test/Fall";
        }
        LocalDateTime end = LocalDateTime.ofInstant(change, ZoneOffset.ofHours(2));
        String zone =
                "WIN-1SUM,%d,%d/%tT"
                        .formatted((end.getDayOfYear() + 180) % 365, end.getDayOfYear() - 1, end);
        database.execute("ALTER DATABASE " + database.name() + " SET timezone = '" + zone + "'");
        return zone;
    }
}
