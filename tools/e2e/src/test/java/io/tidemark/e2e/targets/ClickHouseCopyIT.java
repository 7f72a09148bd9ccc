package io.tidemark.e2e.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.Product;
import io.tidemark.common.runtime.Identity;
import io.tidemark.e2e.support.StagedTable.Kind;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.e2e.targets.Targets.Edit;
import io.tidemark.merge.commit.Committer;
import io.tidemark.merge.store.Dialect;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The copy that replaces a ClickHouse table at the first NULL in its key. */
class ClickHouseCopyIT {
    private static final String COPY = Identity.of("copy", "t");

    @AutoClose TargetDatabase database;

    @BeforeEach
    void createTable() throws SQLException {
        database = new TargetDatabase(Product.CLICKHOUSE);
        write("a");
    }

    private void write(String city) throws SQLException {
        Dialect target = Targets.of(database, "t", Kind.UPSERT);
        try (Committer committer = Targets.started(target)) {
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
                "RENAME TABLE t TO " + Identity.of("replaced", "t"));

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
