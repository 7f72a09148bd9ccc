package io.tidemark.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.e2e.support.CuttingProxy;
import io.tidemark.e2e.support.EachProduct;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.StagedTable;
import io.tidemark.e2e.support.StagedTable.Kind;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.merge.commit.Commit;
import io.tidemark.merge.commit.IdempotentCommitter;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.store.CommitLedger;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.TargetStore;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The commit protocol on each real database. IdempotentCommitterTest covers it in memory. */
@ParameterizedClass
@EachProduct
class CommitProtocolIT {
    @Parameter DatabaseProduct product;
    @AutoClose TargetDatabase database;

    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @EnumSource(names = {"UPSERT", "APPEND", "SNAPSHOT"})
    private @interface EachStrategy {}

    @BeforeEach
    void createDatabase() throws SQLException {
        database = new TargetDatabase(product);
    }

    @EachStrategy
    void aRestoreCommitsWhatTheLedgerLacksAndRepeatsNothing(Kind kind) throws SQLException {
        StagedTable table = new StagedTable(database, kind);
        List<Commit> checkpointed = List.of(table.stage(1), table.stage(2), table.stage(3));
        try (IdempotentCommitter crashed = table.started()) {
            crashed.commit(checkpointed.get(0));
            crashed.commit(checkpointed.get(1));
        }
        for (int restore = 0; restore < 2; restore++) {
            try (IdempotentCommitter restored = table.committer()) {
                restored.resume(null, checkpointed, false);
            }
        }

        assertThat(table.rows("id, load_version")).containsExactly("1,1", "2,2", "3,3");
        assertThat(database.rows("SELECT load_version, epoch FROM tidemark_commits"))
                .containsExactly("1,1", "2,1", "3,2");
        assertThat(table.stagedRows()).isZero();
    }

    @EachStrategy
    void aCommitThatIsCutOrLosesItsAnswerIsAppliedOnce(Kind kind) throws Exception {
        try (CuttingProxy proxy = new CuttingProxy(database)) {
            StagedTable table = new StagedTable(database, kind, proxy.url(), Duration.ofDays(1));
            List<Commit> checkpointed = new ArrayList<>();
            for (CuttingProxy.Cut cut :
                    List.of(
                            CuttingProxy.Cut.BEFORE_THE_LEDGER,
                            CuttingProxy.Cut.BEFORE_THE_ANSWER)) {
                IdempotentCommitter committer = table.committer();
                try {
                    committer.resume(null, checkpointed, false);
                    Commit commit = table.stage(0, 1 + checkpointed.size());
                    checkpointed.add(commit);
                    CompletableFuture<Void> done = proxy.breakNextCommit(cut);

                    assertThatThrownBy(() -> committer.commit(commit))
                            .isInstanceOf(SQLException.class);
                    assertThat(done).isDone();
                } finally {
                    IOUtils.closeQuietly(committer);
                }
                assertThat(database.number("SELECT count(*) FROM tidemark_commits"))
                        .isEqualTo(cut == CuttingProxy.Cut.BEFORE_THE_LEDGER ? 0 : 2);
            }
            try (IdempotentCommitter restored = table.committer()) {
                restored.resume(null, checkpointed, false);
            }

            assertThat(table.rows("id, load_version"))
                    .isEqualTo(
                            kind == Kind.UPSERT
                                    ? List.of("0,2", "1,1", "2,2")
                                    : List.of("0,1", "0,2", "1,1", "2,2"));
        }
    }

    @EachStrategy
    void anOlderInstanceIsFencedOff(Kind kind) throws SQLException {
        StagedTable table = new StagedTable(database, kind);
        try (IdempotentCommitter old = table.started();
                IdempotentCommitter successor = table.started()) {
            Commit successors = table.stage(2);
            Commit olds = table.stage(1);

            assertThatThrownBy(() -> old.commit(olds))
                    .isInstanceOf(NonRecoverableException.class)
                    .hasMessageContaining("a newer instance");
            assertThatThrownBy(() -> old.tidy(Set.of()))
                    .isInstanceOf(NonRecoverableException.class);
            successor.tidy(Set.of(successors.batches().get(0).attempt()));
            successor.commit(successors);
        }

        assertThat(table.rows("id")).containsExactly("2");
        assertThat(table.stagedRows()).isZero();
    }

    @Test
    void anOlderInstanceIsFencedOffInMidCommitToo() throws SQLException {
        StagedTable table = new StagedTable(database, Kind.APPEND);
        StagedBatch olds = table.stage(1).batches().get(0);
        try (TargetStore old = TargetDialects.of(table.target()).openStore()) {
            old.takeOver();
            old.begin();
            if (product == DatabaseProduct.CLICKHOUSE) {
                table.started().close();
                assertThatThrownBy(() -> old.apply(olds, 1)).isInstanceOf(SQLException.class);
            } else {
                // The successor waits for the transaction, and then sees all of it.
                assertThatThrownBy(
                                () ->
                                        database.rows(
                                                "SELECT * FROM tidemark_writers FOR UPDATE NOWAIT"))
                        .isInstanceOf(SQLException.class)
                        .hasMessageContaining("lock");
            }
        }
        assertThat(table.rows("id")).isEmpty();
    }

    @Test
    void stateBehindTheLedgerIsRefusedWithoutFencingTheJobThatRuns() throws SQLException {
        StagedTable table = new StagedTable(database, Kind.UPSERT);
        try (IdempotentCommitter running = table.started();
                IdempotentCommitter behind = table.committer()) {
            running.commit(table.stage(1));

            assertThatThrownBy(() -> behind.resume(null, List.of(), false))
                    .hasMessageContaining("newer commits");
            assertThatThrownBy(
                            () ->
                                    behind.resume(
                                            new CommitLedger.Entry(UUID.randomUUID(), 5),
                                            List.of(),
                                            true))
                    .hasMessageContaining("lacks commits");
            running.commit(table.stage(2));
        }
        assertThat(table.rows("id")).containsExactly("1", "2");
    }

    @Test
    void stateWhoseCommitsAReplayHasUndoneIsRefused() throws SQLException {
        StagedTable table = new StagedTable(database, Kind.APPEND);
        CommitLedger.Entry undone;
        try (IdempotentCommitter abandoned = table.started()) {
            abandoned.commit(table.stage(1));
            undone = abandoned.lastCommitted().orElseThrow();
        }
        try (IdempotentCommitter replaying = table.committer();
                IdempotentCommitter late = table.committer()) {
            replaying.resume(null, List.of(), true);
            replaying.commit(table.stage(1, 2));

            assertThatThrownBy(() -> late.resume(undone, List.of(), true))
                    .hasMessageContaining("cannot be taken back");
        }
        assertThat(table.rows("id")).containsExactly("1", "2");
    }

    @Test
    void aStageThatLostRowsIsRefused() throws SQLException {
        StagedTable table = new StagedTable(database, Kind.UPSERT);
        Commit commit = table.stage(1);
        database.execute("TRUNCATE TABLE " + table.stageName());
        try (IdempotentCommitter committer = table.started()) {
            assertThatThrownBy(() -> committer.commit(commit))
                    .hasMessageContaining("has lost rows");
        }
        assertThat(database.number("SELECT count(*) FROM tidemark_commits")).isZero();
    }

    @Test
    void tidyingKeepsOnlyTheCurrentVersionsAndTheNewestCommitOnceTheHistoryIsOver()
            throws SQLException {
        StagedTable table =
                new StagedTable(database, Kind.VERSIONED_SNAPSHOT, database.url(), Duration.ZERO);
        try (IdempotentCommitter committer = table.started()) {
            committer.commit(table.stage(1, 2, 3));
            committer.commit(
                    table.stage(
                            List.of(
                                    new StagedTable.Edit(1, 2L, "new", 0),
                                    new StagedTable.Edit(2, 2L, null, 0))));
            String tombstones = "SELECT count(*) FROM " + ResourceNames.of("tombstones", "t");
            assertThat(table.rows("id")).hasSize(4);
            assertThat(database.number(tombstones)).isOne();

            Eventually.holds(
                    () -> {
                        committer.tidy(Set.of());
                        assertThat(table.rows("id, v")).containsExactly("1,new", "3,v");
                        assertThat(database.number(tombstones)).isZero();
                        assertThat(database.rows("SELECT load_version FROM tidemark_commits"))
                                .containsExactly("2");
                    });
            committer.commit(table.stage(4));
        }
        assertThat(table.rows("id, load_version")).containsExactly("1,2", "3,1", "4,3");
    }
}
