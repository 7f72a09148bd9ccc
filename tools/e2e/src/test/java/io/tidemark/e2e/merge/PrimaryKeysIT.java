package io.tidemark.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.merge.Targets.Edit;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.StagedTable.Kind;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.merge.commit.IdempotentCommitter;
import io.tidemark.merge.store.TargetDialect;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Each table that merge creates has a primary key, which replicating servers demand. */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MYSQL"})
class PrimaryKeysIT {
    @Parameter DatabaseProduct product;
    @AutoClose TargetDatabase database;

    @BeforeEach
    void createDatabase() throws SQLException {
        database = new TargetDatabase(product);
    }

    private void demandKeys() throws SQLException {
        database.execute(
                database.pick(
                        "CREATE PUBLICATION everything FOR ALL TABLES",
                        "SET GLOBAL sql_require_primary_key = ON",
                        ""));
    }

    @AfterEach
    void stopDemandingKeys() throws SQLException {
        if (product == DatabaseProduct.MYSQL) {
            database.execute("SET GLOBAL sql_require_primary_key = OFF");
        }
    }

    /** A replay and the tidying delete from each table. */
    private void writeAndReplay(String table, Kind kind) throws SQLException {
        TargetDialect target = Targets.of(database, table, kind);
        List<Edit> edits = List.of(new Edit("a", 1, 1L, "v"));
        try (IdempotentCommitter committer = Targets.started(target)) {
            committer.commit(Targets.stage(target, edits));
        }
        try (IdempotentCommitter committer = new IdempotentCommitter(target)) {
            committer.resume(null, List.of(), true);
            committer.commit(Targets.stage(target, edits));
            committer.tidy(Set.of());
        }
    }

    @Test
    void eachStrategyWorksOnAServerThatDemandsKeys() throws SQLException {
        demandKeys();

        for (Kind kind : Kind.values()) {
            String table = "t_" + kind.name().toLowerCase(Locale.ROOT);
            writeAndReplay(table, kind);
            assertThat(database.rows("SELECT city, v FROM " + table)).containsExactly("a,v");
        }

        assertThat(Targets.keyless(database)).isEmpty();
    }

    @Test
    void theKeylessTablesOfAnEarlierReleaseGainKeysAndKeepTheirRows() throws Exception {
        database.execute(
                Files.readString(
                                Project.HOME.resolve(
                                        "tools/e2e/src/test/resources/stored/merge-v1/"
                                                + product.name().toLowerCase(Locale.ROOT)
                                                + ".sql"))
                        .split(";\n"));
        String reject =
                "INSERT INTO tidemark_rejects VALUES ('old', 'w', 1, 'refused', 'd', 'upsert',"
                        + " '{}', now())";
        database.execute(
                reject,
                reject,
                "CREATE TABLE clicks (city text, id int, ver bigint, v text, load_version bigint)",
                database.pick("COMMENT ON TABLE clicks IS", "ALTER TABLE clicks COMMENT", "")
                        + " 'created by tidemark'",
                "INSERT INTO clicks VALUES ('b', 2, 2, 'old', 0), ('b', 2, 2, 'old', 0)");

        Targets.of(database, "clicks", Kind.APPEND).openStage().close();
        assertThat(Targets.keyless(database))
                .as("a target may be large, and is rewritten only if it must be")
                .containsExactly("clicks");
        // As a job of that release does, which shares the table.
        database.execute(reject);

        demandKeys();
        writeAndReplay("clicks", Kind.APPEND);

        assertThat(Targets.keyless(database)).isEmpty();
        assertThat(database.rows("SELECT v FROM clicks")).containsExactly("old", "old", "v");
        assertThat(database.rows("SELECT target FROM tidemark_rejects")).hasSize(3);
    }
}
