package io.tidemark.e2e.operate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A run says "caught up" once its target has all that there was, and not sooner. */
class CaughtUpIT {
    @TempDir Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    POSTGRESQL | 'method' = 'id', 'cursor-column' = 'id', 'overlap' = '4 s'
                    MYSQL      | 'method' = 'log'
                    """)
    void afterASnapshotThatMayBeginLateAndAfterABacklog(DatabaseProduct product, String method)
            throws Exception {
        try (TestDatabase database = TestDatabase.create(product)) {
            database.execute("CREATE TABLE t (id int PRIMARY KEY)");
            database.execute("INSERT INTO t VALUES (1)");
            String script =
                    "SET 'parallelism.default' = '2';"
                            + Workshop.connect("src", "capture", database)
                                    .replace(");", ", " + method + ");")
                            + Workshop.connect("dw", "merge", database)
                            + "CREATE TABLE dw.copy AS SELECT * FROM src.t;";
            Workshop pipeline = new Workshop(folder, Servers.kafka()).add("job", script);
            try (Cli job = pipeline.run()) {
                assertThat(database.rows("SELECT id FROM copy")).containsExactly("1");
                assertThat(job.err()).containsSubsequence("scanned table", "caught up");
            }
            for (int rows = 1; rows < 10_000; rows *= 2) {
                database.execute("INSERT INTO t SELECT id + %d FROM t".formatted(rows));
            }
            try (Cli job = pipeline.run()) {
                assertThat(database.number("SELECT count(*) FROM copy"))
                        .as(job.err())
                        .isEqualTo(16_384);
            }
        }
    }
}
