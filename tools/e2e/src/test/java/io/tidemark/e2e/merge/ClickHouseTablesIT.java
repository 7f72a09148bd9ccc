package io.tidemark.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CurrentClickHouse;
import io.tidemark.e2e.support.MergeScript;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.StagedTable;
import io.tidemark.e2e.support.StagedTable.Edit;
import io.tidemark.e2e.support.StagedTable.Kind;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.merge.commit.Commit;
import io.tidemark.merge.commit.IdempotentCommitter;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.table.MergeStrategy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tables of a current ClickHouse: ours, and those that people make. */
@ExtendWith(CurrentClickHouse.class)
class ClickHouseTablesIT {
    private static final Edit DELETE = new Edit(1, null, null, 0);

    @AutoClose TargetDatabase database;

    @BeforeEach
    void createDatabase() throws SQLException {
        database = new TargetDatabase(DatabaseProduct.CLICKHOUSE);
    }

    private static Edit row(String value) {
        return new Edit(1, 1L, value, 0);
    }

    private StagedTable existing(String moreColumns, String clauses) throws SQLException {
        database.execute(
                "CREATE TABLE t (id Int32, ver Nullable(Int64), v String%s) ENGINE = ReplacingMergeTree %s"
                        .formatted(moreColumns, clauses));
        return new StagedTable(database, Kind.UPSERT);
    }

    private static void commitEach(StagedTable table, Edit... edits) throws SQLException {
        try (IdempotentCommitter committer = table.started()) {
            for (Edit edit : edits) {
                committer.commit(table.stage(List.of(edit)));
            }
            committer.tidy(Set.of());
        }
    }

    private static List<String> check(StagedTable table) throws SQLException {
        List<String> warnings = new ArrayList<>();
        TargetDialects.of(table.target()).check(warnings::add);
        return warnings;
    }

    @ParameterizedTest
    @EnumSource
    void eachStrategyWritesTheTableThatItCreatesAndOpensItAgain(Kind kind) throws SQLException {
        StagedTable table = new StagedTable(database, kind);

        commitEach(table, row("a"), new Edit(2, 1L, "b", 0));
        commitEach(table, new Edit(2, 2L, "c", 0));
        if (kind.strategy != MergeStrategy.APPEND) {
            commitEach(table, DELETE);
        }

        assertThat(table.rows("id, v"))
                .isEqualTo(
                        switch (kind) {
                            case UPSERT, VERSIONED_UPSERT -> List.of("2,c");
                            case KEYED_APPEND -> List.of("1,a", "2,b");
                            default -> List.of("1,a", "2,b", "2,c");
                        });
        if (kind.strategy == MergeStrategy.SNAPSHOT) {
            assertThat(database.rows("SELECT id, v FROM t_current")).containsExactly("2,c");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "(id)",
                "(`id`)",
                "tuple(id)",
                "id DESC SETTINGS allow_experimental_reverse_key = 1"
            })
    void aKeyOfOneColumnMayBeSpelledInAnyWay(String key) throws SQLException {
        StagedTable table = existing("", "ORDER BY " + key);

        commitEach(table, row("a"), row("b"));

        assertThat(table.rows("id, v")).containsExactly("1,b");
    }

    @Test
    void aKeyThatIsAFunctionOfTheScriptsIsRefused() throws SQLException {
        StagedTable table = existing("", "ORDER BY intDiv(id, 10)");

        assertThatThrownBy(() -> check(table)).hasMessageContaining("not have the script's key");
    }

    @Test
    void theTablesOfAServerThatWasUpgradedStayInUse(@TempDir Path folder) throws Exception {
        database.execute(
                Files.readString(
                                Project.HOME.resolve(
                                        "tools/e2e/src/test/resources/stored/merge-v1/clickhouse.sql"))
                        .replace("stored_merge.", "")
                        .split(";\n"));

        new MergeScript(folder, database, "id INT, ver INT, PRIMARY KEY (id) NOT ENFORCED")
                .into("versions", "strategy=snapshot", "version-column=ver", "history=9999 d")
                .run("{'id':1,'ver':6}", "{'id':2,'ver':4}")
                .lines();

        assertThat(database.rows("SELECT id, ver, load_version FROM versions_current"))
                .containsExactly("1,6,3");
        assertThat(database.rows("SELECT id, ver FROM versions FINAL"))
                .containsExactly("1,5", "1,6", "2,5");
    }

    @Test
    void aDeletedRowDoesNotReturnWhenATtlTakesItsMarker() throws SQLException {
        // The TTL merges each part by itself, as it does where parts are large.
        StagedTable table =
                existing(
                        ", is_deleted UInt8, load_time DateTime",
                        "ORDER BY id TTL load_time - INTERVAL 1 DAY WHERE is_deleted = 1 SETTINGS"
                                + " max_bytes_to_merge_at_max_space_in_pool = 1");

        commitEach(table, row("a"), new Edit(2, 1L, "b", 0), DELETE);
        database.execute("ALTER TABLE t MATERIALIZE TTL SETTINGS mutations_sync = 1");

        assertThat(table.rows("id, is_deleted")).containsExactly("2,0");
        assertThat(check(table)).singleElement().asString().contains("TTL", "mutation");
    }

    @Test
    void aTtlByAColumnThatAnUpdateMayChangeIsRefusedWithAdviceThatWorks() throws SQLException {
        StagedTable table =
                existing(
                        ", is_deleted UInt8",
                        "ORDER BY id TTL toDateTime(ifNull(ver, 0)) + INTERVAL 1 DAY");

        assertThatThrownBy(() -> check(table))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContainingAll("TTL", "'ver'", "REMOVE TTL");

        database.execute("ALTER TABLE t REMOVE TTL");
        commitEach(table, row("a"), DELETE);
        assertThat(table.rows("id, is_deleted")).containsExactly("1,1");
    }

    @Test
    void aTtlThatDeletesNoRowChangesNothing() throws SQLException {
        StagedTable table =
                existing(
                        ", is_deleted UInt8",
                        "ORDER BY id TTL toDateTime(ifNull(ver, 0)) RECOMPRESS CODEC(ZSTD(1))");
        assertThat(check(table)).isEmpty();

        commitEach(table, row("a"), DELETE);

        assertThat(table.rows("id, is_deleted")).containsExactly("1,1");
    }

    @Test
    void aRowThatReturnsToAnEarlierValueIsNotTakenForADuplicate() throws SQLException {
        StagedTable table =
                existing("", "ORDER BY id SETTINGS non_replicated_deduplication_window = 100");

        commitEach(table, row("a"), row("b"), row("a"));

        assertThat(table.rows("v")).containsExactly("a");
    }

    @Test
    void aCommitMayTouchMoreThanAHundredPartitions() throws SQLException {
        StagedTable table = existing("", "PARTITION BY id ORDER BY id");

        try (IdempotentCommitter committer = table.started()) {
            committer.commit(table.stage(IntStream.range(0, 120).toArray()));
        }

        assertThat(table.rows("id")).hasSize(120);
    }

    @Test
    void aColumnThatIsNotStoredIsRefused() throws SQLException {
        database.execute(
                "CREATE TABLE t (id Int32, ver Int64, v String EPHEMERAL) ENGINE ="
                        + " ReplacingMergeTree ORDER BY id");

        assertThatThrownBy(() -> check(new StagedTable(database, Kind.UPSERT)))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContainingAll("'v'", "EPHEMERAL");
    }

    @ParameterizedTest
    @ValueSource(strings = {"EPHEMERAL 0", "MATERIALIZED 0", "ALIAS 0"})
    void anIsDeletedThatTakesNoValueMarksNoDelete(String kind) throws SQLException {
        StagedTable table = existing(", is_deleted UInt8 " + kind, "ORDER BY id");

        commitEach(table, row("a"), DELETE);

        assertThat(table.rows("id")).isEmpty();
    }

    @Test
    void aDeleteNeverBreaksAConstraint() throws SQLException {
        StagedTable table =
                existing(", is_deleted UInt8, CONSTRAINT filled CHECK v != ''", "ORDER BY id");

        commitEach(table, row("a"), DELETE);

        assertThat(table.rows("id")).isEmpty();
    }

    @Test
    void aRowThatBreaksAConstraintStopsTheJobAndIsNotLost() throws SQLException {
        StagedTable table = existing(", CONSTRAINT filled CHECK v != ''", "ORDER BY id");
        Commit commit = table.stage(List.of(row("")));
        try (IdempotentCommitter committer = table.started()) {
            assertThatThrownBy(() -> committer.commit(commit))
                    .isInstanceOf(NonRecoverableException.class)
                    .hasMessageContainingAll("filled", "DROP CONSTRAINT");
        }

        database.execute("ALTER TABLE t DROP CONSTRAINT filled");
        try (IdempotentCommitter committer = table.committer()) {
            committer.resume(null, List.of(commit), false);
        }
        assertThat(table.rows("id")).containsExactly("1");
    }
}
