package io.tidemark.watermark.order;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.normalize.KeyRouter;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what a stream has sent, and fits each further change to that.
 *
 * <p>Only a stream that left rows out needs it: their deletes must not be sent, and their updates
 * must be sent as inserts.
 */
public final class SentRows implements Consumer<Change> {
    /** With a key, the row under its key; without, how many there are under the row. */
    private static final StoredFormat FORMAT = new StoredFormat("sent row", 1);

    private final TableShape result;
    private final RowCodec keys;
    private final PageStore store;
    private final Consumer<Change> out;

    public SentRows(TableShape result, PageStore store, Consumer<Change> out) {
        this.result = result;
        this.keys = RowCodec.ofKey(result);
        this.store = store;
        this.out = out;
    }

    @Override
    public void accept(Change change) {
        if (result.hasKey()) {
            KeyRouter.byKey(change, keys, (key, part) -> send(part, replace(key, part.after())));
            return;
        }
        BinaryRowData before = change.before();
        boolean wasSent = before != null && count(before, -1);
        if (change.after() != null) {
            count(change.after(), 1);
        }
        send(change, wasSent ? before : null);
    }

    private void send(Change change, @Nullable BinaryRowData before) {
        if (!Objects.equals(before, change.after())) {
            out.accept(change.withRows(before, change.after()));
        }
    }

    /** Gives the row that the key had. */
    private @Nullable BinaryRowData replace(Bytes key, @Nullable BinaryRowData row) {
        byte[] old = store.get(key);
        store.put(
                key,
                row == null ? null : FORMAT.writer().writeBlock(BinaryRows.toBytes(row)).toArray());
        return old == null
                ? null
                : BinaryRows.fromBytes(
                        FORMAT.reader(old).readBlock(), result.rowType().getFieldCount());
    }

    /** Says whether there was such a row before. */
    private boolean count(BinaryRowData row, int more) {
        Bytes key = new Bytes(BinaryRows.toBytes(row));
        byte[] old = store.get(key);
        long count = (old == null ? 0 : FORMAT.reader(old).readLong()) + more;
        store.put(key, count > 0 ? FORMAT.writer().writeLong(count).toArray() : null);
        return old != null;
    }
}
