package io.tidemark.common.input;

import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;

/** A table that SQL can scan. Its operators are added to the job when it is first needed. */
public interface TableInput {
    boolean insertOnly();

    /**
     * Adds its operators, once, and gives the last. Called before a query over it is planned, since
     * it may plan one itself.
     */
    Transformation<?> addToJob();

    /**
     * The rows for one scan by the statement with this uid. They come from a new operator each
     * time, because the planner overwrites that operator's name and uid.
     */
    DataStream<RowData> rows(String reader);
}
