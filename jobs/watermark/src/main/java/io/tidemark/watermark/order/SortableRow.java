package io.tidemark.watermark.order;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * A row of the result.
 *
 * @param sortKey its event time and then its source's key, as ordered bytes
 */
public record SortableRow(Bytes sortKey, BinaryRowData image) {
    long timeMs() {
        return new ByteReader(sortKey.array()).readEpochMs();
    }
}
