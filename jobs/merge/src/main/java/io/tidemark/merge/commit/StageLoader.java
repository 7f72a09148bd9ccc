package io.tidemark.merge.commit;

import io.tidemark.common.change.MirrorEvent;
import io.tidemark.common.change.Origin;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.runtime.QuietClose;
import io.tidemark.merge.store.StageWriter;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.table.AppendUpdates;
import io.tidemark.merge.table.DeletePolicy;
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
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** Gathers the changes of one subtask, and loads one buffer into the stage while the next fills. */
public final class StageLoader implements AutoCloseable {
    /** A load begins when this many characters wait. */
    private static final int BUFFER_CHARS = 2 << 20;

    /** What a row and each of its cells take beside their text. */
    private static final int ROW_CHARS = 64;

    private static final int CELL_CHARS = 4;

    /** Each lane numbers its rows in a range of its own, which is this many bits wide. */
    private static final int LANE_BITS = 42;

    private final UUID attempt = UUID.randomUUID();
    private final ExecutorService loader =
            Executors.newSingleThreadExecutor(new ExecutorThreadFactory("tidemark-stage"));
    private final List<Lane> waiting = new ArrayList<>();

    private Future<?> loading = CompletableFuture.completedFuture(null);
    private long bufferedChars;
    private long lanes;

    /** The changes of one target. The caller closes its writer. */
    public final class Lane {
        private final MergeTarget target;
        private final StageWriter stage;
        private List<StagedChange> buffer = new ArrayList<>();
        private long sequence = lanes++ << LANE_BITS;
        private long batchStart = sequence;

        public Lane(MergeTarget target, StageWriter stage) {
            this.target = target;
            this.stage = stage;
        }

        /** Takes the newest image of a row, and the letter of its operation. */
        public void add(String operation, List<@Nullable String> cells, Origin origin)
                throws Exception {
            boolean deleted = operation.equals("d");
            if (deleted && target.deletes() == DeletePolicy.IGNORE) {
                return;
            }
            boolean replaced = operation.equals(MirrorEvent.Operation.REPLACE.letter());
            if (buffer.isEmpty()) {
                waiting.add(this);
            }
            buffer.add(
                    new StagedChange(
                            sequence++,
                            deleted || replaced,
                            origin.processMs(),
                            origin.commitMs(),
                            replaced && target.deletes() != DeletePolicy.MARK ? "d" : operation,
                            refusal(deleted || replaced, operation, origin),
                            cells));
            bufferedChars += ROW_CHARS;
            for (String cell : cells) {
                bufferedChars += CELL_CHARS + (cell == null ? 0 : cell.length());
            }
            if (bufferedChars >= BUFFER_CHARS) {
                load();
            }
        }

        private @Nullable String refusal(boolean deleted, String operation, Origin origin) {
            if (target.strategy() != MergeStrategy.APPEND
                    || target.updates() == AppendUpdates.STORE
                    || !(deleted || operation.equals("u"))) {
                return null;
            }
            String found =
                    "'append' takes only inserts, and this is "
                            + (deleted ? "a delete" : "an update");
            if (target.updates() == AppendUpdates.REJECT) {
                return found;
            }
            String position = origin.position();
            throw target.refusal(
                    "table %s: %s%s. Set 'updates' to 'store' or 'reject', or use 'upsert' with a"
                            + " key.",
                    target.table(), found, position == null ? "" : ", at " + position);
        }

        /** Its rows since the last call, which must follow a {@link #flush}. */
        public StagedBatch cut(@Nullable MirrorTable table) {
            StagedBatch batch = new StagedBatch(attempt, batchStart, sequence - batchStart, table);
            batchStart = sequence;
            return batch;
        }
    }

    /** One that only tells the committer that this attempt is alive, or brings it a definition. */
    public StagedBatch emptyBatch(@Nullable MirrorTable table) {
        return new StagedBatch(attempt, 0, 0, table);
    }

    private void load() throws Exception {
        if (waiting.isEmpty()) {
            return;
        }
        awaitLoad();
        List<ThrowingRunnable<SQLException>> loads = new ArrayList<>();
        for (Lane lane : waiting) {
            List<StagedChange> full = lane.buffer;
            long start = lane.batchStart;
            loads.add(() -> lane.stage.load(attempt, start, full));
            lane.buffer = new ArrayList<>();
        }
        loading =
                loader.submit(
                        () -> {
                            for (ThrowingRunnable<SQLException> load : loads) {
                                load.run();
                            }
                            return loads.size();
                        });
        waiting.clear();
        bufferedChars = 0;
    }

    private void awaitLoad() throws Exception {
        try {
            loading.get();
        } catch (ExecutionException e) {
            ExceptionUtils.rethrowException(e.getCause());
        }
    }

    /** Returns when all changes are in the stage. */
    public void flush() throws Exception {
        load();
        awaitLoad();
    }

    @Override
    public void close() {
        loader.shutdownNow();
        QuietClose.of(
                () -> {
                    var unused = loader.awaitTermination(10, TimeUnit.SECONDS);
                });
    }
}
