package io.tidemark.ingest.cdc.mysql;

import static java.util.Objects.requireNonNull;

import io.debezium.relational.Table;
import io.debezium.relational.TableEditor;
import io.debezium.relational.history.TableChanges.TableChange;
import io.debezium.relational.history.TableChanges.TableChangeType;
import io.tidemark.ingest.table.CaptureSpec;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Map;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.reader.MySqlSourceReaderContext;
import org.apache.flink.cdc.connectors.mysql.source.reader.MySqlSplitReader;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlRecords;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.SourceRecords;
import org.apache.flink.cdc.connectors.mysql.source.utils.hooks.SnapshotPhaseHooks;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Drives Flink CDC's readers of chunks and of the log, on connections of our own making. */
final class SplitFetcher extends MySqlSplitReader {
    private final CaptureSpec capture;
    private final MySqlSourceConfig config;
    private final BinlogGuard guard;
    private final Deque<MySqlSplit> waiting = new ArrayDeque<>();
    private @Nullable ChunkFetcher chunk;
    private @Nullable LogFetcher log;

    SplitFetcher(
            CaptureSpec capture,
            MySqlSourceConfig config,
            MySqlSourceReaderContext context,
            BinlogGuard guard) {
        super(config, 0, context, SnapshotPhaseHooks.empty());
        this.capture = capture;
        this.config = config;
        this.guard = guard;
    }

    @Override
    public void handleSplitsChanges(SplitsChange<MySqlSplit> change) {
        waiting.addAll(change.splits());
    }

    /** The log comes only after this reader's last chunk has ended, and never ends. */
    @Override
    public RecordsWithSplitIds<SourceRecords> fetch() throws IOException {
        MySqlSplit split = waiting.element();
        try {
            if (split.isBinlogSplit()) {
                log = log != null ? log : new LogFetcher(capture.database(), config, guard, split);
                return MySqlRecords.forUnfinishedRecords(split.splitId(), log.poll());
            }
            chunk =
                    chunk != null
                            ? chunk
                            : new ChunkFetcher(
                                    capture, config, allNullable(split.asSnapshotSplit()));
            Iterator<SourceRecords> rows = chunk.poll();
            if (rows != null) {
                return MySqlRecords.forUnfinishedRecords(split.splitId(), rows);
            }
            chunk.close();
            chunk = null;
            return MySqlRecords.forFinishedSplit(waiting.remove().splitId());
        } catch (InterruptedException e) {
            throw new IOException(e);
        }
    }

    /**
     * A chunk has NULL in each undeclared column, which Debezium refuses in a NOT NULL geometry.
     */
    private static MySqlSnapshotSplit allNullable(MySqlSnapshotSplit chunk) {
        Table table = requireNonNull(chunk.getTableSchemas().get(chunk.getTableId())).getTable();
        TableEditor nullable = table.edit();
        table.columns().stream()
                .filter(column -> !table.isPrimaryKeyColumn(column.name()))
                .forEach(column -> nullable.addColumn(column.edit().optional(true).create()));
        return new MySqlSnapshotSplit(
                chunk.getTableId(),
                chunk.splitId(),
                chunk.getSplitKeyType(),
                chunk.getSplitStart(),
                chunk.getSplitEnd(),
                chunk.getHighWatermark(),
                Map.of(
                        chunk.getTableId(),
                        new TableChange(TableChangeType.CREATE, nullable.create())));
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(chunk, log);
    }
}
