package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.window.aggregate.Moment;
import io.tidemark.window.engine.ResultRow.Window;
import io.tidemark.window.kind.Grid;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The result of a shard that is one tumbling window. There may be millions, so it does without a
 * tree.
 */
final class EmittedSingleWindow implements EmittedWindows {
    private final ShardId shard;
    private final Grid grid;
    private final WindowChanges changes;
    private byte @Nullable [] values;
    private boolean passed;

    EmittedSingleWindow(ShardId shard, Grid grid, WindowChanges changes) {
        this.shard = shard;
        this.grid = grid;
        this.changes = changes;
    }

    @Override
    public boolean isEmpty() {
        return values == null;
    }

    @Override
    public void skipTo(long timeMs) {
        passed = grid.endMs(shard.number()) < timeMs;
    }

    @Override
    public void put(WindowId place, Window window) {
        passed = true;
        if (!Arrays.equals(values, window.values().array())) {
            changes.change(shard.partition(), emitted(), window);
            values = window.values().array();
        }
    }

    @Override
    public void withdrawUpTo(WindowId place) {
        if (values != null && !passed && grid.endMs(shard.number()) < place.time().ms()) {
            changes.change(shard.partition(), emitted(), null);
            values = null;
        }
    }

    private @Nullable Window emitted() {
        return values == null
                ? null
                : new Window(
                        Moment.of(grid.startMs(shard.number())),
                        Moment.of(grid.endMs(shard.number())),
                        0,
                        new Bytes(values));
    }

    @Override
    public void forgetThrough(WindowId place) {
        values = null;
    }

    @Override
    public void save(ByteWriter out) {
        out.writeOptional(values);
    }

    @Override
    public void read(ByteReader in) {
        values = in.readOptional();
    }
}
