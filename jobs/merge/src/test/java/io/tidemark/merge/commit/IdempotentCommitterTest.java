package io.tidemark.merge.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.runtime.OwnEpochs;
import io.tidemark.merge.store.CommitLedger;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.table.AppendUpdates;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.testutils.logging.LoggerAuditingExtension;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.event.Level;

/** The target is keyless, so a change that was applied twice would leave two rows. */
@ParameterizedClass(name = "transactional: {0}")
@ValueSource(booleans = {true, false})
class IdempotentCommitterTest {
    @RegisterExtension
    final LoggerAuditingExtension log =
            new LoggerAuditingExtension(IdempotentCommitter.class, Level.INFO);

    @Parameter boolean transactional;
    @AutoClose InMemoryDatabase database;

    @BeforeEach
    void newDatabase() {
        IOUtils.closeQuietly(database);
        database = new InMemoryDatabase(transactional);
    }

    private IdempotentCommitter committer() throws SQLException {
        return new IdempotentCommitter(database.dialect(AppendUpdates.REFUSE));
    }

    private IdempotentCommitter started() throws SQLException {
        IdempotentCommitter committer = committer();
        committer.startAfresh();
        return committer;
    }

    /** Says whether the action had more than so many steps, and so was cut short. */
    private boolean crashesAfter(int steps, ThrowingRunnable<SQLException> action) {
        database.failAfter(steps);
        try {
            action.run();
            return false;
        } catch (SQLException crash) {
            return true;
        } finally {
            database.failAfter(-1);
        }
    }

    @Test
    void aRepeatedCommitIsSkipped() throws SQLException {
        IdempotentCommitter committer = started();
        Commit commit = database.stage(1, 2);
        committer.commit(commit);
        committer.commit(commit);

        assertThat(database.ids()).containsExactly(1, 2);
        assertThat(database.ledger()).containsExactly("1:2");
        assertThat(log.getMessages())
                .satisfiesExactly(
                        line ->
                                assertThat(line)
                                        .matches(
                                                "Committed 2 rows to table .*t.* as load version 1"
                                                        + " in \\d+ ms; 0 rejected."),
                        line -> assertThat(line).startsWith("Skipped a commit of 2 rows"));
    }

    @Test
    void aCommitWhoseAnswerIsLostIsNotAppliedAgain() throws SQLException {
        IdempotentCommitter crashing = started();
        List<Commit> checkpointed = List.of(database.stage(1), database.stage(2));
        database.loseNextAnswer();
        assertThatThrownBy(() -> crashing.commit(checkpointed.get(0)))
                .isInstanceOf(SQLException.class);
        assertThat(log.getMessages()).isEmpty();

        committer().resume(null, checkpointed, false);

        assertThat(database.ids()).containsExactly(1, 2);
        assertThat(database.ledger()).containsExactly("1:1", "2:1");
    }

    @Test
    void aCrashAtAnyStepOfACommitLeavesEachRowOnceAfterTheRestore() throws SQLException {
        int steps = 0;
        for (boolean crashed = true; crashed; steps++) {
            newDatabase();
            List<Commit> checkpointed = List.of(database.stage(1, 2), database.stage(3));
            crashed = crashesAfter(steps, () -> committer().resume(null, checkpointed, false));
            if (transactional) {
                assertThat(database.ids())
                        .as("only whole commits are visible")
                        .isIn(List.of(), List.of(1, 2), List.of(1, 2, 3));
            }

            IdempotentCommitter restored = committer();
            restored.resume(null, checkpointed, false);
            restored.tidy(Set.of());

            assertThat(database.ids()).as("after %d steps", steps).containsExactly(1, 2, 3);
            assertThat(database.ledger()).containsExactly("1:2", "2:1");
            assertThat(database.stagedRows()).isZero();
        }
        assertThat(steps).isGreaterThan(20);
    }

    @Test
    void aCrashAtAnyStepOfAReplayLeavesEachRowOnceAfterTheNextReplay() throws SQLException {
        int steps = 0;
        for (boolean crashed = true; crashed; steps++) {
            newDatabase();
            IdempotentCommitter abandoned = started();
            abandoned.commit(database.stage(1));
            CommitLedger.Entry saved = abandoned.lastCommitted().orElseThrow();
            abandoned.commit(database.stage(2));
            crashed = crashesAfter(steps, () -> committer().resume(saved, List.of(), true));

            IdempotentCommitter replaying = committer();
            replaying.resume(saved, List.of(), true);
            replaying.commit(database.stage(2, 3));

            assertThat(database.ids()).as("after %d steps", steps).containsExactly(1, 2, 3);
        }
        assertThat(steps).isGreaterThan(10);
        assertThat(log.getMessages())
                .anyMatch(
                        line -> line.contains("is at load version 2, but the restored state at 1"));
    }

    @Test
    void aNewerInstanceFencesOffTheOlderOne() throws SQLException {
        IdempotentCommitter old = started();
        IdempotentCommitter successor = started();
        Commit olds = database.stage(1);

        assertThatThrownBy(() -> old.commit(olds))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContaining("a newer instance");
        successor.commit(database.stage(2));
        assertThat(database.ids()).containsExactly(2);
    }

    @Test
    void anInstanceThatRestartsLeavesItsSuccessorAlone() throws SQLException {
        OwnEpochs epochs = new OwnEpochs(new OperatorHarness.SharedAggregate(), "old");
        TargetDialect dialect = database.dialect(AppendUpdates.REFUSE);
        new IdempotentCommitter(dialect, null, epochs).startAfresh();
        new IdempotentCommitter(dialect, null, epochs).resume(null, List.of(), false);
        IdempotentCommitter successor = started();

        assertThatThrownBy(
                        () ->
                                new IdempotentCommitter(dialect, null, epochs)
                                        .resume(null, List.of(), false))
                .hasMessageContaining("a newer instance");
        successor.commit(database.stage(1));
        assertThat(database.ids()).containsExactly(1);
    }

    @Test
    void stateOutOfStepWithTheLedgerIsRefusedWithoutFencingTheJobThatRuns() throws SQLException {
        IdempotentCommitter running = started();
        running.commit(database.stage(1));
        CommitLedger.Entry ofAnotherDatabase = new CommitLedger.Entry(UUID.randomUUID(), 5);

        assertThatThrownBy(() -> committer().resume(null, List.of(), false))
                .hasMessageContaining("newer commits");
        assertThatThrownBy(() -> committer().resume(ofAnotherDatabase, List.of(), true))
                .hasMessageContaining("lacks commits");
        running.commit(database.stage(2));
        assertThat(database.ids()).containsExactly(1, 2);
    }

    @Test
    void stateWhoseCommitsAReplayHasUndoneIsRefused() throws SQLException {
        IdempotentCommitter abandoned = started();
        abandoned.commit(database.stage(1));
        CommitLedger.Entry undone = abandoned.lastCommitted().orElseThrow();
        IdempotentCommitter replaying = committer();
        replaying.resume(null, List.of(), true);
        replaying.commit(database.stage(1, 2));

        assertThatThrownBy(() -> committer().resume(undone, List.of(), true))
                .hasMessageContaining("cannot be taken back");
        assertThat(database.ids()).containsExactly(1, 2);
    }

    @Test
    void aStageThatLostRowsIsRefused() throws SQLException {
        Commit commit = database.stage(1);
        database.truncateStage();

        assertThatThrownBy(() -> started().commit(commit)).hasMessageContaining("has lost rows");
        assertThat(database.ledger()).isEmpty();
    }
}
