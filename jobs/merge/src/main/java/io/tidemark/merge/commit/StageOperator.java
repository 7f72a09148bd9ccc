package io.tidemark.merge.commit;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.runtime.QuietClose;
import io.tidemark.merge.store.StageWriter;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.table.AppendUpdates;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Bulk-loads changes into the stage table, and reports them as one batch at each checkpoint
 * barrier. It has no state. Its input is events, bare or in a {@link KeyedRecord}.
 */
final class StageOperator<I> extends BaseOperator<I, StagedBatch> {
    /** A load begins when this many characters wait. */
    private static final int BUFFER_CHARS = 2 << 20;

    /** What a row and each of its cells take beside their text. */
    private static final int ROW_CHARS = 64;

    private static final int CELL_CHARS = 4;

    private final TargetDialect dialect;
    private transient StageWriter stage;
    private transient RowWriter rows;
    private transient List<StagedChange> buffer;
    private transient long bufferedChars;
    private transient UUID attempt;
    private transient long batchStart;
    private transient long sequence;

    /** Loads one buffer while the next fills. */
    private transient ExecutorService loader;

    private transient Future<?> loading;

    StageOperator(TargetDialect dialect) {
        this.dialect = dialect;
    }

    @Initializer
    @Override
    public void open() throws SQLException {
        attempt = UUID.randomUUID();
        rows = new RowWriter(dialect.target().shape().rowType());
        buffer = new ArrayList<>();
        stage = dialect.openStage();
        loader = Executors.newSingleThreadExecutor(new ExecutorThreadFactory("tidemark-stage"));
        loading = CompletableFuture.completedFuture(null);
    }

    @Override
    protected void process(I input) throws Exception {
        if (!((input instanceof KeyedRecord<?> keyed ? keyed.value() : input)
                instanceof Change change)) {
            return;
        }
        noteActivity();
        List<@Nullable String> cells = rows.cells(change.row());
        Origin origin = change.origin();
        buffer.add(
                new StagedChange(
                        sequence++,
                        change.after() == null,
                        origin.processMs(),
                        origin.commitMs(),
                        change.operation(),
                        refusal(change),
                        cells));
        bufferedChars += ROW_CHARS;
        for (String cell : cells) {
            bufferedChars += CELL_CHARS + (cell == null ? 0 : cell.length());
        }
        if (bufferedChars >= BUFFER_CHARS) {
            load();
        }
    }

    private @Nullable String refusal(Change change) {
        MergeTarget target = dialect.target();
        if (target.strategy() == MergeStrategy.APPEND
                && change.before() != null
                && target.updates() != AppendUpdates.STORE) {
            String found =
                    "'append' takes only inserts, and this is "
                            + (change.after() == null ? "a delete" : "an update");
            if (target.updates() == AppendUpdates.REJECT) {
                return found;
            }
            String position = change.origin().position();
            throw target.refusal(
                    "table %s: %s%s. Set 'updates' to 'store' or 'reject', or use 'upsert' with a"
                            + " key.",
                    target.table(), found, position == null ? "" : ", at " + position);
        }
        return null;
    }

    private void load() throws Exception {
        if (!buffer.isEmpty()) {
            awaitLoad();
            List<StagedChange> full = buffer;
            long start = batchStart;
            loading =
                    loader.submit(
                            () -> {
                                stage.load(attempt, start, full);
                                return full.size();
                            });
            buffer = new ArrayList<>();
            bufferedChars = 0;
        }
    }

    private void awaitLoad() throws Exception {
        try {
            loading.get();
        } catch (ExecutionException e) {
            ExceptionUtils.rethrowException(e.getCause());
        }
    }

    /** An empty batch is reported too: it tells the committer that this attempt is alive. */
    @Override
    protected void flush() throws Exception {
        load();
        awaitLoad();
        emit(new StagedBatch(attempt, batchStart, sequence - batchStart));
        batchStart = sequence;
    }

    @Override
    public void close() throws Exception {
        if (loader != null) {
            loader.shutdownNow();
            QuietClose.of(
                    () -> {
                        var unused = loader.awaitTermination(10, TimeUnit.SECONDS);
                    });
        }
        // A broken connection fails to close, and Flink ends the TaskManager if a close throws.
        IOUtils.closeQuietly(stage);
        super.close();
    }
}
