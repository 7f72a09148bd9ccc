package io.tidemark.ingest.cdc.mysql;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.ingest.mysql.InnoDb;
import io.tidemark.ingest.table.AwaitedTransactions;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceWarnings;
import io.tidemark.ingest.table.StartupMode;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Flink CDC's enumerator, which hands out no chunk before the log's start is fixed.
 *
 * <p>Flink CDC would start the log where it stood when the earliest chunk was read. But a
 * transaction is in the log a moment before queries see it, and a chunk that is read again after a
 * crash forgets its first position. So we note the log's end once, and wait for all open writers.
 */
final class BinlogEnumerator implements SplitEnumerator<MySqlSplit, BinlogEnumerator.State> {
    private static final StoredFormat FORMAT = new StoredFormat("binlog start", 1);

    record State(BinlogStart start, PendingSplitsState splits) {}

    private final SplitEnumerator<MySqlSplit, PendingSplitsState> cdc;
    private final SplitEnumeratorContext<MySqlSplit> context;
    private final CaptureSpec capture;
    private final MySqlSourceConfig config;
    private @Nullable BinlogStart start;

    BinlogEnumerator(
            SplitEnumerator<MySqlSplit, PendingSplitsState> cdc,
            SplitEnumeratorContext<MySqlSplit> context,
            CaptureSpec capture,
            MySqlSourceConfig config,
            @Nullable BinlogStart start) {
        this.cdc = cdc;
        this.context = context;
        this.capture = capture;
        this.config = config;
        this.start = start;
    }

    @Override
    public void start() {
        if (start == null) {
            try (Connection connection = capture.connect()) {
                start = BinlogStart.now(connection, config);
                awaitWriters(connection);
            } catch (SQLException | IOException | InterruptedException e) {
                throw new IllegalStateException("Cannot find the end of the binary log.", e);
            }
        }
        cdc.start();
    }

    private void awaitWriters(Connection connection) throws SQLException, InterruptedException {
        AwaitedTransactions writers = new AwaitedTransactions();
        while (capture.startup() == StartupMode.INITIAL
                && InnoDb.transactions(connection, true).filter(writers::haveEnded).isEmpty()) {
            writers.warnIfSlow(
                    "the snapshot of " + capture.tables(),
                    new SourceWarnings(capture, context.metricGroup()));
            Thread.sleep(ThreadLocalRandom.current().nextLong(150, 600));
        }
    }

    @Override
    public void addReader(int subtask) {
        context.sendEventToSourceReader(subtask, requireNonNull(start));
        cdc.addReader(subtask);
    }

    @Override
    public State snapshotState(long checkpointId) throws Exception {
        return new State(requireNonNull(start), cdc.snapshotState(checkpointId));
    }

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {
        cdc.handleSplitRequest(subtask, host);
    }

    @Override
    public void addSplitsBack(List<MySqlSplit> splits, int subtask) {
        cdc.addSplitsBack(splits, subtask);
    }

    @Override
    public void handleSourceEvent(int subtask, SourceEvent event) {
        cdc.handleSourceEvent(subtask, event);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        cdc.notifyCheckpointComplete(checkpointId);
    }

    @Override
    public void close() throws IOException {
        cdc.close();
    }

    /** Our start, followed by Flink CDC's own state with its version. */
    record Serializer(SimpleVersionedSerializer<PendingSplitsState> splits)
            implements SimpleVersionedSerializer<State> {
        @Override
        public int getVersion() {
            return FORMAT.version();
        }

        @Override
        public byte[] serialize(State state) throws IOException {
            return state.start
                    .write(FORMAT.writer())
                    .writeLong(splits.getVersion())
                    .writeBlock(splits.serialize(state.splits))
                    .toArray();
        }

        @Override
        public State deserialize(int version, byte[] stored) throws IOException {
            ByteReader in = FORMAT.reader(stored);
            return new State(
                    BinlogStart.read(in), splits.deserialize(in.readInt(), in.readBlock()));
        }
    }
}
