package io.tidemark.merge.commit;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.Provenance;
import io.tidemark.common.connector.SinkScanner;
import io.tidemark.common.connector.SourceStamp;
import io.tidemark.common.mirror.NativeType;
import io.tidemark.common.normalize.KeyRouter;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.table.DeletePolicy;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.verify.TargetScanner;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Adds the stage writers and their one committer to a job. */
public record MergeSink(
        TargetDialect dialect, boolean replaysIfBehind, @Nullable Provenance provenance)
        implements ChangeSink {
    @Override
    public ChangeSink stamping(Provenance recorded) {
        // Without a stamp, no later start deletes the rows that were kept.
        return dialect.target().deletes() == DeletePolicy.IGNORE
                ? this
                : new MergeSink(dialect, replaysIfBehind, recorded);
    }

    @Override
    public ChangeSink withNativeTypes(Map<String, NativeType> types) {
        return new MergeSink(
                TargetDialects.of(dialect.target().withNativeTypes(types)),
                replaysIfBehind,
                provenance);
    }

    @Override
    public Set<SourceStamp> readStamps() {
        if (dialect.target().deletes() == DeletePolicy.IGNORE) {
            return Set.of();
        }
        try {
            return dialect.readStamp().map(Set::of).orElse(Set.of());
        } catch (SQLException e) {
            throw dialect.target().database().refusal(e);
        }
    }

    /** Only a before-image tells an update from an insert, which {@code append} must know. */
    @Override
    public boolean needsBeforeImages() {
        return takesEvents();
    }

    @Override
    public boolean takesEvents() {
        return dialect.target().strategy() == MergeStrategy.APPEND;
    }

    @Override
    public Optional<SinkScanner> scanner() {
        return dialect.target().shape().hasKey() && !takesEvents()
                ? Optional.of(new TargetScanner(dialect))
                : Optional.empty();
    }

    @Override
    public Optional<Footprint> footprint() {
        return Optional.of(new TargetFootprint(dialect));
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
        DataStream<StagedBatch> batches =
                shape.hasKey()
                        ? new StageOperator<KeyedRecord<Change>>(dialect)
                                .after(
                                        KeyRouter.shuffle(changes, shape, uid),
                                        uid + "/stage",
                                        StagedBatch.TYPE)
                        // Any subtask may stage any event, and with no shuffle the changes of a row
                        // keep their order.
                        : new StageOperator<Event>(dialect)
                                .chainedTo(changes, uid + "/stage", StagedBatch.TYPE);
        CommitOperator.after(batches, dialect, replaysIfBehind, provenance, uid);
    }
}
