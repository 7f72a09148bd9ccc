package io.tidemark.common.normalize;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.IndexEvent;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.change.TruncateEvent;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.KeyedRecord;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Sends each change to the subtask that owns its key, or its split if the table has no key. An
 * update of the key becomes a delete and an insert.
 */
public final class KeyRouter extends BaseOperator<Event, KeyedRecord<Change>> {
    private static final long serialVersionUID = 1L;

    private final TableShape table;
    private transient RowCodec keys;
    private transient List<Bytes> everyGroup;

    private KeyRouter(TableShape table) {
        this.table = table;
    }

    public static KeyedStream<KeyedRecord<Change>, Bytes> shuffle(
            DataStream<Event> changes, TableShape table, String uid) {
        return KeyedRecord.shuffle(
                new KeyRouter(table).chainedTo(changes, uid + "/route", KeyedRecord.CHANGES));
    }

    @Initializer
    @Override
    public void open() {
        keys = RowCodec.ofKey(table);
        everyGroup = KeyedRecord.keysOfAllGroups(maxParallelism());
    }

    @Override
    protected void process(Event event) {
        if (event instanceof WatermarkEvent progress) {
            everyGroup.forEach(key -> emit(KeyedRecord.progress(key, progress)));
        } else if (event instanceof IndexEvent index && index.seed() != null) {
            byKey(
                    index.seed(),
                    keys,
                    (key, part) -> emit(KeyedRecord.notice(key, IndexEvent.seed(part))));
        } else if (event instanceof TruncateEvent || event instanceof IndexEvent) {
            everyGroup.forEach(key -> emit(KeyedRecord.notice(key, event)));
        } else if (event instanceof Change change && table.hasKey()) {
            byKey(change, keys, (key, part) -> emit(KeyedRecord.value(key, part)));
        } else if (event instanceof Change change) {
            emit(
                    KeyedRecord.value(
                            everyGroup.get(change.origin().split() % everyGroup.size()), change));
        }
    }

    /** Gives a change with its key, or in two parts if it moves the row to another key. */
    public static void byKey(Change change, RowCodec keys, BiConsumer<Bytes, Change> parts) {
        Bytes key = keys.encode(change.row());
        BinaryRowData before = change.before();
        Bytes oldKey = before == null || change.after() == null ? key : keys.encode(before);
        if (oldKey.equals(key)) {
            parts.accept(key, change);
        } else {
            parts.accept(oldKey, change.withRows(before, null));
            parts.accept(key, change.withRows(null, change.after()));
        }
    }
}
