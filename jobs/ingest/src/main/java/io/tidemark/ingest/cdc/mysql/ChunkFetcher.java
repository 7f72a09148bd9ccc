package io.tidemark.ingest.cdc.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.debezium.connector.mysql.MySqlConnection;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.cdc.Interceptor;
import io.tidemark.ingest.cdc.WallClockResults;
import io.tidemark.ingest.mysql.MySqlDialect;
import io.tidemark.ingest.table.CaptureSpec;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.flink.cdc.connectors.mysql.debezium.DebeziumUtils;
import org.apache.flink.cdc.connectors.mysql.debezium.reader.SnapshotSplitReader;
import org.apache.flink.cdc.connectors.mysql.debezium.task.context.StatefulTaskContext;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.SourceRecords;
import org.apache.flink.cdc.connectors.mysql.source.utils.hooks.SnapshotPhaseHooks;
import org.jspecify.annotations.Nullable;

/**
 * Reads one chunk of the snapshot, with a select list in place of Flink CDC's {@code *}. That would
 * give a FLOAT only six digits, and would fail when an undeclared column comes or goes.
 */
final class ChunkFetcher implements AutoCloseable {
    static final String SELECT_ALL = "SELECT * ";

    private final SnapshotSplitReader reader;
    private volatile boolean rewritten;

    ChunkFetcher(CaptureSpec capture, MySqlSourceConfig config, MySqlSnapshotSplit chunk) {
        List<String> needed =
                Stream.concat(
                                capture.shape().rowType().getFieldNames().stream(),
                                Stream.ofNullable(capture.softDeleteColumn()))
                        .toList();
        String select =
                requireNonNull(chunk.getTableSchemas().get(chunk.getTableId()))
                        .getTable()
                        .columns()
                        .stream()
                        .map(column -> select(column, needed))
                        .collect(joining(", ", "SELECT ", " "));
        MySqlConnection connection =
                new CdcConnection(config) {
                    @Override
                    public synchronized Connection connection() throws SQLException {
                        return selecting(select, WallClockResults.of(super.connection()));
                    }
                };
        reader =
                new SnapshotSplitReader(
                        new StatefulTaskContext(
                                config,
                                DebeziumUtils.createBinaryClient(config.getDbzConfiguration()),
                                connection),
                        0,
                        SnapshotPhaseHooks.empty());
        reader.submitSplit(chunk);
    }

    private static String select(io.debezium.relational.Column column, List<String> needed) {
        String name = new MySqlDialect().quote(column.name());
        if (Sql.findColumn(column.name(), needed).isEmpty()) {
            return "NULL AS " + name;
        }
        return column.typeName().toUpperCase(Locale.ROOT).startsWith("FLOAT")
                ? name + " + 0e0 AS " + name
                : name;
    }

    private Connection selecting(String select, Connection connection) {
        return Interceptor.proxy(
                Connection.class,
                (method, arguments) -> {
                    if (method.getName().equals("prepareStatement")
                            && arguments[0] instanceof String sql
                            && sql.startsWith(SELECT_ALL)) {
                        arguments[0] = select + sql.substring(SELECT_ALL.length());
                        rewritten = true;
                    }
                    return method.invoke(connection, arguments);
                });
    }

    /** Null at the chunk's end. */
    @Nullable Iterator<SourceRecords> poll() throws InterruptedException {
        Iterator<SourceRecords> rows = reader.pollSplitRecords();
        // Only at the end, since Flink CDC sends the chunk's low watermark before its query.
        if (rows == null && !rewritten) {
            throw new LinkageError("This Flink CDC does not read a chunk by " + SELECT_ALL);
        }
        return rows;
    }

    @Override
    public void close() {
        reader.close();
    }
}
