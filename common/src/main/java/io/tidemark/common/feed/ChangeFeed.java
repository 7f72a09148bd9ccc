package io.tidemark.common.feed;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import java.util.function.Supplier;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.jspecify.annotations.Nullable;

/** A feed that has whole changes. Queries that only project and filter keep them whole. */
public abstract class ChangeFeed implements Feed {
    private final TableShape shape;
    private @Nullable DataStream<Event> changes;

    protected ChangeFeed(TableShape shape) {
        this.shape = shape;
    }

    /** A feed of changes that someone else computes. */
    public static ChangeFeed of(TableShape shape, Supplier<DataStream<Event>> computed) {
        return new ChangeFeed(shape) {
            @Override
            protected DataStream<Event> build() {
                return computed.get();
            }
        };
    }

    protected abstract DataStream<Event> build();

    public final TableShape shape() {
        return shape;
    }

    /** Says that a reader needs true before-images. Called before the feed is wired. */
    public void demandBeforeImages() {}

    @Override
    public boolean insertOnly() {
        return false;
    }

    public final boolean isWired() {
        return changes != null;
    }

    public final DataStream<Event> changes() {
        if (changes == null) {
            changes = build();
        }
        return changes;
    }

    /**
     * Its changes for one statement, which first gets the table's rows if an edit has added it and
     * they are at hand.
     */
    public DataStream<Event> changesFor(String reader) {
        return changes();
    }

    @Override
    public final Transformation<?> wire() {
        return changes().getTransformation();
    }

    @Override
    public final DataStream<RowData> rows(String reader) {
        return new ChangesToRows(shape)
                .chainedTo(changesFor(reader), "scan", InternalTypeInfo.of(shape.rowType()));
    }
}
