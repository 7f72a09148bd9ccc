package io.tidemark.merge.commit;

import static io.tidemark.merge.commit.StageOperatorTest.delete;
import static io.tidemark.merge.commit.StageOperatorTest.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.change.Event;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.runtime.OperatorHarness.Checkpoint;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.table.AppendUpdates;
import org.apache.flink.testutils.logging.LoggerAuditingExtension;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.event.Level;

/** The committer behind its stage writers, through checkpoints, crashes and rescaling. */
class CommitOperatorTest {
    @RegisterExtension
    final LoggerAuditingExtension log =
            new LoggerAuditingExtension(IdempotentCommitter.class, Level.INFO);

    private final InMemoryDatabase database = new InMemoryDatabase(true);
    private final TargetDialect dialect = database.dialect(AppendUpdates.REJECT);
    private final OperatorHarness<Event, StagedBatch> writers =
            OperatorHarness.of(new StageOperator<Event>(dialect), StagedBatch.TYPE);
    private OperatorHarness<StagedBatch, StagedBatch> committer = committer(false);

    private OperatorHarness<StagedBatch, StagedBatch> committer(boolean replays) {
        return OperatorHarness.of(new CommitOperator(dialect, replays, null), StagedBatch.TYPE);
    }

    @BeforeEach
    void start() throws Exception {
        writers.start(2);
        committer.start(1);
    }

    @AfterEach
    void close() throws Exception {
        IOUtils.closeAll(writers, committer, database);
    }

    /** Writes rows, and passes a barrier through both operators. */
    private Checkpoint checkpointAfter(int... ids) throws Exception {
        for (int id : ids) {
            writers.sendTo(id % writers.parallelism(), insert(id));
        }
        writers.checkpoint();
        committer.send(writers.takeOutput().toArray(StagedBatch[]::new));
        return committer.checkpoint();
    }

    /** The writers have no state. */
    private void restore(Checkpoint checkpoint, int parallelism) throws Exception {
        writers.start(parallelism);
        committer.restore(checkpoint, 1);
    }

    @Test
    void rowsAppearWhenTheirCheckpointOrALaterOneCompletes() throws Exception {
        checkpointAfter(1, 2);
        Checkpoint second = checkpointAfter(3);
        checkpointAfter(4);
        assertThat(database.ids()).isEmpty();

        committer.complete(second);

        assertThat(database.ids()).containsExactly(1, 2, 3);
        assertThat(database.ledger()).containsExactly("1:2", "2:1");
        assertThat(database.stagedRows()).isOne();
    }

    @Test
    void anEmptyCheckpointIsNeitherCommittedNorLogged() throws Exception {
        committer.complete(checkpointAfter());

        assertThat(database.ledger()).isEmpty();
        assertThat(log.getMessages()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRestoredCheckpointIsCommittedOnceAndLaterStagedRowsAreDropped(boolean committedBefore)
            throws Exception {
        Checkpoint completed = checkpointAfter(1, 2);
        if (committedBefore) {
            committer.complete(completed);
        }
        checkpointAfter(3);

        restore(completed, 3);
        assertThat(database.ids()).containsExactly(1, 2);
        committer.complete(checkpointAfter(3, 4));

        assertThat(database.ids()).containsExactly(1, 2, 3, 4);
        assertThat(database.stagedRows()).isZero();
    }

    @Test
    void anOldSavepointIsRefusedUnlessToldToReplay() throws Exception {
        Checkpoint old = checkpointAfter(1);
        committer.complete(old);
        committer.complete(checkpointAfter(2));

        assertThatThrownBy(() -> restore(old, 1))
                .hasMessageContainingAll("newer commits than the saved state", "'replay'");
        committer = committer(true);
        restore(old, 1);
        committer.complete(checkpointAfter(2, 3));

        assertThat(database.ids()).containsExactly(1, 2, 3);
    }

    @Test
    void aRejectedRowIsRecordedAndCountedWithItsCommit() throws Exception {
        writers.send(delete(7));
        committer.complete(checkpointAfter(1));

        assertThat(database.ids()).containsExactly(1);
        assertThat(database.rejects())
                .containsExactly("'append' takes only inserts, and this is a delete");
        assertThat(
                        committer
                                .subtask(0)
                                .getOperator()
                                .getRuntimeContext()
                                .getLongCounter(Rejects.COUNT_IN_DATABASES)
                                .getLocalValue())
                .isOne();
    }

    @Test
    void theStageIsDroppedOnlyWhenInputHasEndedAndAllIsCommitted() throws Exception {
        Checkpoint first = checkpointAfter(1);
        Checkpoint last = checkpointAfter(2);
        committer.endInput();

        committer.complete(first);
        assertThat(database.hasStage()).isTrue();
        committer.complete(last);
        assertThat(database.hasStage()).isFalse();
        assertThat(database.ids()).containsExactly(1, 2);
    }
}
