package io.tidemark.merge.commit;

import io.tidemark.common.change.Change;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.Routed;
import io.tidemark.common.runtime.Step;
import io.tidemark.merge.postgres.MergeTarget;
import io.tidemark.merge.postgres.StageLoader;
import java.sql.SQLException;
import java.util.UUID;
import org.apache.flink.util.IOUtils;

/** Bulk-loads changes into the stage table, and reports each checkpoint's share as a batch. */
final class StageStep extends Step<Routed<Change>, Batch> {
    private static final long serialVersionUID = 1L;

    private final MergeTarget target;
    private transient StageLoader loader;
    private transient UUID attempt;
    private transient long batchStart;
    private transient long sequence;

    StageStep(MergeTarget target) {
        this.target = target;
    }

    @Initializer
    @Override
    public void open() throws SQLException {
        attempt = UUID.randomUUID();
        loader = new StageLoader(target, attempt);
    }

    @Override
    protected void process(Routed<Change> routed) throws SQLException {
        Change change = routed.value();
        if (change != null) {
            loader.add(sequence++, change);
        }
    }

    /** An empty batch is reported too: it tells the committer that this attempt is alive. */
    @Override
    protected void flush() throws SQLException {
        loader.flush();
        emit(new Batch(attempt, batchStart, sequence - batchStart));
        batchStart = sequence;
    }

    @Override
    public void close() throws Exception {
        // A broken connection fails to close, and Flink ends the TaskManager if a close throws.
        IOUtils.closeQuietly(loader);
        super.close();
    }
}
