package io.tidemark.merge.commit;

import io.tidemark.common.change.Change;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.merge.store.StageWriter;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.TargetDialect;
import java.sql.SQLException;
import org.apache.flink.util.IOUtils;

/**
 * Bulk-loads changes into the stage table, and reports them as one batch at each checkpoint
 * barrier. It has no state. Its input is events, bare or in a {@link KeyedRecord}.
 */
final class StageOperator<I> extends BaseOperator<I, StagedBatch> {
    private final TargetDialect dialect;

    private transient StageWriter stage;
    private transient RowWriter rows;
    private transient StageLoader loader;
    private transient StageLoader.Lane lane;

    StageOperator(TargetDialect dialect) {
        this.dialect = dialect;
    }

    @Initializer
    @Override
    public void open() throws SQLException {
        rows = new RowWriter(dialect.target().shape().rowType());
        stage = dialect.openStage();
        loader = new StageLoader();
        lane = loader.new Lane(dialect.target(), stage);
    }

    @Override
    protected void process(I input) throws Exception {
        if ((input instanceof KeyedRecord<?> keyed ? keyed.value() : input)
                instanceof Change change) {
            noteActivity();
            lane.add(change.operation(), rows.cells(change.row()), change.origin());
        }
    }

    /** An empty batch is reported too: it tells the committer that this attempt is alive. */
    @Override
    protected void flush() throws Exception {
        loader.flush();
        emit(lane.cut(null));
    }

    @Override
    public void close() throws Exception {
        // A broken connection fails to close, and Flink ends the TaskManager if a close throws.
        IOUtils.closeAllQuietly(loader, stage);
        super.close();
    }
}
