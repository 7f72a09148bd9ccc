package io.tidemark.merge.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.table.AppendUpdates;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StageOperatorTest {
    @AutoClose final InMemoryDatabase database = new InMemoryDatabase(true);

    private OperatorHarness<Event, StagedBatch> start() throws Exception {
        return OperatorHarness.of(
                        new StageOperator<Event>(database.dialect(AppendUpdates.REFUSE)),
                        StagedBatch.TYPE)
                .start(1);
    }

    static Change insert(int id) {
        BinaryRowData row =
                new BinaryRows(InMemoryDatabase.SHAPE.rowType()).copyOf(GenericRowData.of(id));
        return Change.of(null, row, new Origin(0, "m.jsonl", id, 0, 0));
    }

    static Change delete(int id) {
        return insert(id).withRows(insert(id).after(), null);
    }

    @Test
    void eachBarrierEndsABatchAndARestoreStartsANewAttempt() throws Exception {
        try (var stage = start()) {
            stage.send(insert(1), insert(2));
            stage.checkpoint();
            stage.checkpoint();
            stage.send(insert(3));
            stage.restore(stage.checkpoint(), 1);
            stage.send(insert(4));
            stage.endInput();

            List<StagedBatch> batches = stage.takeOutput();
            assertThat(batches)
                    .map(batch -> batch.firstSequence() + "+" + batch.rows())
                    .containsExactly("0+2", "2+0", "2+1", "0+1");
            assertThat(batches.get(2).attempt())
                    .isEqualTo(batches.get(0).attempt())
                    .isNotEqualTo(batches.get(3).attempt());
            assertThat(database.stagedRows()).isEqualTo(4);
        }
    }

    @Test
    void aFullBufferIsLoadedAheadOfTheBarrierAndStaysPartOfItsBatch() throws Exception {
        try (var stage = start()) {
            Change row = insert(1);
            // Two buffers, since the second waits until the first is loaded.
            for (int i = 0; i < 70_000; i++) {
                stage.send(row);
            }
            assertThat(database.stagedRows()).isBetween(1, 69_999);

            stage.checkpoint();
            assertThat(stage.takeOutput()).map(StagedBatch::rows).containsExactly(70_000L);
            assertThat(database.stagedRows()).isEqualTo(70_000);
        }
    }

    @Test
    void appendRefusesADeleteAndNamesItsPosition() throws Exception {
        try (var stage = start()) {
            assertThatThrownBy(() -> stage.send(delete(7)))
                    .isInstanceOf(NonRecoverableException.class)
                    .hasMessageContaining("this is a delete, at m.jsonl:7");
        }
    }
}
