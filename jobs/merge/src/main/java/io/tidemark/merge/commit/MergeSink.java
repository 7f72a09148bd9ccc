package io.tidemark.merge.commit;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.index.KeyRouter;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.repair.Holdings;
import io.tidemark.common.runtime.Routed;
import io.tidemark.merge.store.Batch;
import io.tidemark.merge.store.Dialect;
import io.tidemark.merge.table.Strategy;
import io.tidemark.merge.verify.TargetHoldings;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Wires the stage writers to their one committer. */
public record MergeSink(Dialect dialect, boolean replaysIfBehind) implements ChangeSink {
    /** Only they tell an update from an insert. */
    @Override
    public boolean needsBeforeImages() {
        return takesEvents();
    }

    @Override
    public boolean takesEvents() {
        return dialect.target().strategy() == Strategy.APPEND;
    }

    @Override
    public Optional<Holdings> holdings() {
        return dialect.target().shape().hasKey() && !takesEvents()
                ? Optional.of(new TargetHoldings(dialect))
                : Optional.empty();
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        try {
            dialect.check(warnings);
        } catch (SQLException e) {
            throw dialect.target().database().refusal(e);
        }
    }

    @Override
    public void write(DataStream<Event> changes, boolean insertOnly, Rejects rejects, String uid) {
        TableShape shape = dialect.target().shape();
        DataStream<Batch> batches =
                shape.hasKey()
                        ? new StageStep<Routed<Change>>(dialect)
                                .after(
                                        KeyRouter.shuffle(changes, shape, uid),
                                        uid + "/stage",
                                        Batch.TYPE)
                        // Any subtask may stage any event, and with no shuffle the changes of a row
                        // keep their order.
                        : new StageStep<Event>(dialect)
                                .chainedTo(changes, uid + "/stage", Batch.TYPE);
        new CommitStep(dialect, replaysIfBehind)
                .after(batches, uid + "/commit", Batch.TYPE)
                .forceNonParallel()
                // Chained, as at parallelism 1, its state would take on the writers' maximum
                // parallelism, and no longer fit after a rescale.
                .startNewChain();
    }
}
