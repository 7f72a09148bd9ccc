package io.tidemark.merge.commit;

import io.tidemark.common.change.Event;
import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.index.KeyRouter;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.merge.postgres.MergeTarget;
import io.tidemark.merge.postgres.TargetTable;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Wires the stage writers to their one committer. */
public record MergeSink(MergeTarget target, boolean replaysIfBehind) implements ChangeSink {
    @Override
    public boolean needsBeforeImages() {
        return false;
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        target.database().preflight(connection -> TargetTable.check(connection, target));
    }

    @Override
    public void write(DataStream<Event> changes, boolean insertOnly, Rejects rejects, String uid) {
        DataStream<Batch> batches =
                new StageStep(target)
                        .after(
                                KeyRouter.shuffle(changes, target.shape(), uid),
                                uid + "/stage",
                                Batch.TYPE);
        new CommitStep(target, replaysIfBehind)
                .after(batches, uid + "/commit", Batch.TYPE)
                .forceNonParallel()
                // Chained, as at parallelism 1, its state would take on the writers' maximum
                // parallelism, and no longer fit after a rescale.
                .startNewChain();
    }
}
