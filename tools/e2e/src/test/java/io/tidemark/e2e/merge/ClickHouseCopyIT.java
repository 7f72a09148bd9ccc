package io.tidemark.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.e2e.merge.Targets.Edit;
import io.tidemark.e2e.support.StagedTable.Kind;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.merge.commit.IdempotentCommitter;
import io.tidemark.merge.store.TargetDialect;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The copy that replaces a ClickHouse table at the first NULL in its key. */
class ClickHouseCopyIT {
    private static final String COPY = ResourceNames.of("copy", "t");

    @AutoClose TargetDatabase database;

    @BeforeEach
    void createTable() throws SQLException {
        database = new TargetDatabase(DatabaseProduct.CLICKHOUSE);
        write("a");
    }

    private void write(String city) throws SQLException {
        TargetDialect target = Targets.of(database, "t", Kind.UPSERT);
        try (IdempotentCommitter committer = Targets.started(target)) {
            committer.commit(Targets.stage(target, List.of(new Edit(city, 1, 1L, "v"))));
        }
    }

    @Test
    void aCopyThatWasCutShortBeginsAgain() throws SQLException {
        database.execute(
                "CREATE TABLE " + COPY + " AS t",
                "INSERT INTO " + COPY + " (city) VALUES ('stale')");

        write(null);

        assertThat(database.rows("SELECT city FROM t FINAL")).containsExactly("a", "null");
    }

    @Test
    void aRenameThatWasCutShortIsFinished() throws SQLException {
        database.execute(
                "CREATE TABLE " + COPY + " AS t",
                "INSERT INTO " + COPY + " SELECT * FROM t",
                "RENAME TABLE t TO " + ResourceNames.of("replaced", "t"));

        write("b");

        assertThat(database.rows("SELECT city FROM t FINAL")).containsExactly("a", "b");
    }

    @Test
    void aTableThatFeedsAViewStaysAndRejectsTheRow() throws SQLException {
        database.execute(
                "CREATE MATERIALIZED VIEW fed ENGINE = Log AS SELECT city FROM "
                        + database.name()
                        + ".t");

        write(null);
        write("b");

        assertThat(database.rows("SELECT city FROM fed")).containsExactly("b");
        assertThat(database.rows("SELECT detail FROM tidemark_rejects"))
                .containsExactly("column 'city' is String, which cannot hold NULL");
    }
}
