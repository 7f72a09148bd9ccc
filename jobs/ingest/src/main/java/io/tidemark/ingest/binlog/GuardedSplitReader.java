package io.tidemark.ingest.binlog;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.network.ServerException;
import io.debezium.relational.TableId;
import io.tidemark.common.error.Causes;
import io.tidemark.ingest.table.TableRef;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.cdc.connectors.mysql.debezium.DebeziumUtils;
import org.apache.flink.cdc.connectors.mysql.debezium.reader.BinlogSplitReader;
import org.apache.flink.cdc.connectors.mysql.debezium.task.context.StatefulTaskContext;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.reader.MySqlSourceReaderContext;
import org.apache.flink.cdc.connectors.mysql.source.reader.MySqlSplitReader;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlRecords;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.SourceRecords;
import org.apache.flink.cdc.connectors.mysql.source.utils.hooks.SnapshotPhaseHooks;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.jspecify.annotations.Nullable;

/** Flink CDC's reader of splits, except that the log's events pass a {@link BinlogGuard} first. */
final class GuardedSplitReader extends MySqlSplitReader {
    /**
     * The server sends a heartbeat every other second, so this much silence is a lost connection.
     */
    private static final Duration SILENCE = Duration.ofMinutes(1);

    private static final int CANNOT_READ_BINLOG = 1236;

    private final MySqlSourceConfig config;
    private final BinlogGuard guard;
    private @Nullable MySqlSplit logSplit;
    private @Nullable StatefulTaskContext debezium;
    private @Nullable BinlogSplitReader log;
    private volatile boolean disconnected;

    GuardedSplitReader(
            MySqlSourceConfig config, MySqlSourceReaderContext context, BinlogGuard guard) {
        super(
                config,
                context.getSourceReaderContext().getIndexOfSubtask(),
                context,
                SnapshotPhaseHooks.empty());
        this.config = config;
        this.guard = guard;
    }

    /** The log comes alone, after this reader's last chunk has ended. */
    @Override
    public void handleSplitsChanges(SplitsChange<MySqlSplit> change) {
        if (change.splits().get(0).isBinlogSplit()) {
            logSplit = change.splits().get(0);
        } else {
            super.handleSplitsChanges(change);
        }
    }

    @Override
    public RecordsWithSplitIds<SourceRecords> fetch() throws IOException {
        if (logSplit == null) {
            return super.fetch();
        }
        if (log == null) {
            debezium =
                    new StatefulTaskContext(
                            config, new Client(), DebeziumUtils.createMySqlConnection(config));
            log = new BinlogSplitReader(debezium, 0);
            log.submitSplit(logSplit);
        }
        try {
            boolean wasDisconnected = disconnected;
            guard.throwIfRefused();
            RecordsWithSplitIds<SourceRecords> records =
                    MySqlRecords.forUnfinishedRecords(logSplit.splitId(), log.pollSplitRecords());
            if (wasDisconnected) {
                // Debezium takes a connection that the server has closed for a quiet one.
                throw new IOException("The connection to MySQL's binary log was lost.");
            }
            return records;
        } catch (InterruptedException e) {
            throw new IOException(e);
        } catch (RuntimeException e) {
            boolean purged =
                    Causes.find(e, ServerException.class)
                            .filter(
                                    error ->
                                            error.getErrorCode() == CANNOT_READ_BINLOG
                                                    && !String.valueOf(error.getMessage())
                                                            .contains("server_id"))
                            .isPresent();
            throw purged ? guard.logIsGone() : e;
        }
    }

    @Override
    public void close() throws Exception {
        super.close();
        if (log != null) {
            log.close();
        }
    }

    private final class Client extends BinaryLogClient {
        private final List<EventListener> listeners = new ArrayList<>();

        Client() {
            super(
                    config.getHostname(),
                    config.getPort(),
                    config.getUsername(),
                    config.getPassword());
            setSocketFactory(
                    () -> {
                        Socket socket = new Socket();
                        socket.setSoTimeout((int) SILENCE.toMillis());
                        return socket;
                    });
            registerLifecycleListener(
                    new AbstractLifecycleListener() {
                        @Override
                        public void onDisconnect(BinaryLogClient client) {
                            disconnected = true;
                        }
                    });
            super.registerEventListener(
                    event -> guard.admit(event, this::isKnown).ifPresent(this::passOn));
        }

        @Override
        public void registerEventListener(EventListener listener) {
            listeners.add(listener);
        }

        private void passOn(com.github.shyiko.mysql.binlog.event.Event event) {
            listeners.forEach(listener -> listener.onEvent(event));
        }

        private boolean isKnown(TableRef table) {
            return requireNonNull(debezium)
                            .getDatabaseSchema()
                            .schemaFor(new TableId(table.namespace(), null, table.name()))
                    != null;
        }
    }
}
