package io.tidemark.ingest.heal;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.reconcile.Reconciler;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.state.UnionState;
import io.tidemark.ingest.scan.Sightings;
import io.tidemark.ingest.scan.TextRow;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/** Migrates the rows of a polled table that the last release knew, one entry of state for each. */
final class ReleasedKnownRows {
    /**
     * The number of the comparison that last saw the row, and its digest, by the texts of its key.
     */
    private static final StoredFormat ROW = new StoredFormat("known row", 1);

    /** Each shard's name, and three counts. */
    private static final StoredFormat SHARDS = new StoredFormat("known rows", 1);

    private ReleasedKnownRows() {}

    static void migrate(
            AbstractStreamOperator<?> host,
            StateInitializationContext context,
            CaptureSpec capture,
            FunctionWithException<TableRef, Reconciler, Exception> reconcilers)
            throws Exception {
        if (!context.getOperatorStateStore().getRegisteredStateNames().contains(SHARDS.name())) {
            return;
        }
        MapState<Bytes, byte[]> rows =
                context.getKeyedStateStore()
                        .getMapState(
                                new MapStateDescriptor<>(
                                        "rows",
                                        BytesSerializer.INSTANCE,
                                        BytePrimitiveArraySerializer.INSTANCE));
        Sightings sightings = new Sightings(capture, false);
        UnionState shards = new UnionState(context, SHARDS);
        for (ByteReader stored : shards.restored()) {
            for (; stored.hasMore(); stored.skip(), stored.skip(), stored.skip()) {
                Bytes shard = new Bytes(stored.readBlock());
                String[] name = new ByteReader(shard.array()).readText().split("\\.", 2);
                TableRef ref = new TableRef(name[0], name[1]);
                // It keeps its pages under this same key.
                Reconciler known = reconcilers.apply(ref);
                host.setCurrentKey(shard);
                for (Map.Entry<Bytes, byte[]> row : rows.entries()) {
                    ByteReader texts = new ByteReader(row.getKey().array());
                    List<@Nullable String> key = new ArrayList<>();
                    capture.shape().key().forEach(column -> key.add(texts.readText()));
                    ByteReader value = ROW.reader(row.getValue());
                    value.skip();
                    var unused =
                            known.note(
                                    sightings
                                            .of(ref, List.of(TextRow.gone(key, capture.shape(), 0)))
                                            .get(0)
                                            .key(),
                                    value.readLong());
                }
                rows.clear();
            }
        }
        shards.store(out -> {});
    }
}
