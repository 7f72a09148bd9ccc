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
     * Its rows for one scan by the statement with this uid, from a new operator, which the planner
     * renames.
     */
    DataStream<RowData> rows(String reader);
}
