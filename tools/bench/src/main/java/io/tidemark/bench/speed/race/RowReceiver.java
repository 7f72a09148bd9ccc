package io.tidemark.bench.speed.race;

import org.apache.flink.table.data.RowData;

/** Takes the rows of a table with a key, as they are written and removed. */
@FunctionalInterface
public interface RowReceiver {
    /** The row is valid only during the call. */
    void accept(RowData row, boolean added);
}
