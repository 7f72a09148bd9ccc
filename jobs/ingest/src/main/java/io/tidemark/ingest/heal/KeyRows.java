package io.tidemark.ingest.heal;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Makes a row that holds only its key. Not thread-safe. */
final class KeyRows {
    private final RowCodec keys;
    private final BinaryRows rows;
    private final int arity;

    KeyRows(TableShape shape) {
        this.keys = RowCodec.ofKey(shape);
        this.rows = new BinaryRows(shape.rowType());
        this.arity = shape.rowType().getFieldCount();
    }

    BinaryRowData rowOf(Bytes key) {
        GenericRowData row = new GenericRowData(arity);
        keys.read(new ByteReader(key.array()), row);
        return rows.copyOf(row);
    }
}
