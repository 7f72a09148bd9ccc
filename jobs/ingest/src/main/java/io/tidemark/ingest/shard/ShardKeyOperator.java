package io.tidemark.ingest.shard;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.connector.Metadata;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.Position;
import io.tidemark.common.flink.KeyedStateScan;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.normalize.KeyRouter;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.RepairRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Refuses when two shards hold the same key, since one row would silently replace the other. */
public final class ShardKeyOperator extends BaseOperator<Event, Event> {
    private static final long serialVersionUID = 1L;

    /** The name of the shard that holds a key. */
    private static final StoredFormat FORMAT = new StoredFormat("shard of a key", 1);

    private final TableShape table;
    private final List<Metadata> keyMetadata;
    private final boolean severalServers;
    private final Position declaredAt;
    private final RepairRequest reread;
    private transient ValueState<byte[]> holders;
    private transient RowCodec keys;

    private ShardKeyOperator(DeclaredTable table, boolean severalServers, RepairRequest reread) {
        this.reread = reread;
        this.severalServers = severalServers;
        this.table = table.dataShape();
        this.keyMetadata = table.keyMetadata();
        this.declaredAt = table.statement().position();
    }

    /** It runs as one subtask, which keeps the snapshot's events in their place among the rows. */
    public static DataStream<Event> guard(
            DataStream<Event> changes,
            DeclaredTable table,
            boolean severalServers,
            RepairRequest reread,
            String uid) {
        return new ShardKeyOperator(table, severalServers, reread)
                .after(
                        changes.keyBy(event -> Bytes.EMPTY, BytesSerializer.TYPE),
                        uid + "/shard-keys",
                        EventSerializer.TYPE)
                .setParallelism(1);
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        ValueStateDescriptor<byte[]> descriptor =
                new ValueStateDescriptor<>("holders", BytePrimitiveArraySerializer.INSTANCE);
        holders = context.getKeyedStateStore().getState(descriptor);
        if (reread.claim(context)) {
            KeyedStateScan.clear(this, descriptor);
        }
        keys = RowCodec.ofKey(table);
    }

    @Override
    protected void process(Event event) throws Exception {
        if (!(event instanceof Change change)) {
            emit(event);
            return;
        }
        List<Change> parts = new ArrayList<>(2);
        KeyRouter.byKey(change, keys, (key, part) -> parts.add(part));
        for (Change part : parts) {
            pass(part);
        }
    }

    private void pass(Change change) throws IOException {
        SourceShard shard = change.origin().shard();
        ByteWriter key = new ByteWriter();
        keyMetadata.forEach(part -> key.writeText(part.of(shard)));
        keys.write(change.row(), key);
        setCurrentKey(new Bytes(key.toArray()));
        byte[] stored = holders.value();
        String holder = stored == null ? null : FORMAT.reader(stored).readText();
        String sender = nameOf(shard);
        if (change.after() == null) {
            // A delete in another shard is that of a row which has since moved.
            if (holder == null || holder.equals(sender)) {
                holders.clear();
                emit(change);
            }
        } else if (holder == null || holder.equals(sender)) {
            if (holder == null) {
                holders.update(FORMAT.writer().writeText(sender).toArray());
            }
            emit(change);
        } else {
            throw new NonRecoverableException(
                    "%s: the shards %s and %s both hold the key %s. Declare columns such as table_name STRING METADATA and database_name STRING METADATA, add them to the PRIMARY KEY, and start without the saved state, into new targets."
                            .formatted(
                                    declaredAt,
                                    holder,
                                    sender,
                                    new RowWriter(table.rowType(), table.key())
                                            .toText(change.row())));
        }
    }

    /** A table on one server stays the same if that server gets another address. */
    private String nameOf(SourceShard shard) {
        return severalServers
                ? shard.toString()
                : shard.toString().substring(shard.server().length() + 1);
    }
}
