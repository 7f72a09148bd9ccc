package io.tidemark.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.Position;
import io.tidemark.common.error.Refusal;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.postgres.TableName;
import io.tidemark.common.runtime.Identity;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.merge.commit.Batch;
import io.tidemark.merge.commit.Commit;
import io.tidemark.merge.postgres.Committer;
import io.tidemark.merge.postgres.MergeTarget;
import io.tidemark.merge.postgres.StageLoader;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The moments of the merge commit that a crash test hits only by luck, one by one. */
class CommitProtocolIT {
    private static final RowType ROW =
            RowType.of(
                    new LogicalType[] {new IntType(false), new IntType()},
                    new String[] {"id", "v"});

    @AutoClose TestDatabase database;
    private MergeTarget target;

    @BeforeEach
    void createTarget() throws SQLException {
        database = TestDatabase.create();
        target =
                new MergeTarget(
                        new Database(database.url(), "postgres", null, new Position("a.sql", 1, 1)),
                        new TableName(null, "t"),
                        new TableShape("t", ROW, List.of(0)),
                        "job",
                        null,
                        true);
    }

    private Commit stage(int id, int v) throws SQLException {
        UUID attempt = UUID.randomUUID();
        try (StageLoader loader = new StageLoader(target, attempt)) {
            loader.add(
                    0,
                    Change.of(
                            null,
                            new BinaryRows(ROW).copyOf(GenericRowData.of(id, v)),
                            Origin.computed()));
            loader.flush();
        }
        return new Commit(UUID.randomUUID(), List.of(new Batch(attempt, 0, 1)));
    }

    private Committer started() throws SQLException {
        Committer committer = new Committer(target);
        committer.startAfresh();
        return committer;
    }

    private String stageTable() {
        return Identity.of("stage", "job", "t");
    }

    @Test
    void aRestoreCommitsWhatTheLedgerLacksAndRepeatsNothing() throws SQLException {
        List<Commit> checkpointed = List.of(stage(1, 10), stage(1, 20), stage(2, 30));
        try (Committer crashed = started()) {
            crashed.commit(checkpointed.get(0));
            crashed.commit(checkpointed.get(1));
        }
        for (int restore = 0; restore < 2; restore++) {
            try (Committer restored = new Committer(target)) {
                restored.resume(null, checkpointed, false);
            }
        }
        assertThat(database.rows("SELECT id, v, load_version FROM t"))
                .containsExactly("1,20,2", "2,30,3");
        assertThat(database.rows("SELECT load_version, epoch FROM tidemark_commits"))
                .containsExactly("1,1", "2,1", "3,2");
    }

    @Test
    void anOlderInstanceIsFencedOff() throws SQLException {
        try (Committer old = started();
                Committer successor = started()) {
            Commit successors = stage(2, 2);
            Commit olds = stage(1, 1);

            assertThatThrownBy(() -> old.commit(olds))
                    .isInstanceOf(Refusal.class)
                    .hasMessageContaining("a newer instance");
            assertThatThrownBy(() -> old.dropOrphans(Set.of())).isInstanceOf(Refusal.class);
            successor.dropOrphans(Set.of(successors.batches().get(0).attempt()));
            successor.commit(successors);
        }
        assertThat(database.rows("SELECT id FROM t")).containsExactly("2");
        assertThat(database.number("SELECT count(*) FROM " + stageTable())).isZero();
    }

    @Test
    void aRefusedRestoreDoesNotFenceTheJobThatRuns() throws SQLException {
        try (Committer running = started();
                Committer behind = new Committer(target)) {
            running.commit(stage(1, 1));

            assertThatThrownBy(() -> behind.resume(null, List.of(), false))
                    .hasMessageContaining("newer commits");
            assertThatThrownBy(() -> behind.resume(UUID.randomUUID(), List.of(), true))
                    .hasMessageContaining("lacks commits");
            running.commit(stage(2, 2));
        }
        assertThat(database.rows("SELECT id FROM t")).containsExactly("1", "2");
    }

    @Test
    void aStageThatLostRowsIsRefused() throws SQLException {
        Commit commit = stage(1, 1);
        database.execute("DELETE FROM " + stageTable());
        try (Committer committer = started()) {
            assertThatThrownBy(() -> committer.commit(commit))
                    .hasMessageContaining("has lost rows");
        }
        assertThat(database.number("SELECT count(*) FROM tidemark_commits")).isZero();
    }
}
