package io.tidemark.ingest.cdc.mysql;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.NullEventDataDeserializer;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.ServerException;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import io.tidemark.common.error.Causes;
import io.tidemark.common.jdbc.Database;
import io.tidemark.ingest.cdc.connectorj.BinlogTls;
import io.tidemark.ingest.table.TableRef;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.cdc.connectors.mysql.debezium.reader.BinlogSplitReader;
import org.apache.flink.cdc.connectors.mysql.debezium.task.context.StatefulTaskContext;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.SourceRecords;

/** Reads the log, whose events pass a {@link BinlogGuard} before Debezium sees them. */
final class LogFetcher implements AutoCloseable {
    /**
     * The server sends a heartbeat every other second, so this much silence is a lost connection.
     */
    private static final Duration SILENCE = Duration.ofMinutes(1);

    private static final int CANNOT_READ_BINLOG = 1236;

    private final BinlogGuard guard;
    private final StatefulTaskContext debezium;
    private final BinlogSplitReader reader;
    private volatile boolean disconnected;

    LogFetcher(Database database, MySqlSourceConfig config, BinlogGuard guard, MySqlSplit log) {
        this.guard = guard;
        this.debezium =
                new StatefulTaskContext(config, new Client(database), new CdcConnection(config));
        this.reader = new BinlogSplitReader(debezium, 0);
        reader.submitSplit(log);
    }

    Iterator<SourceRecords> poll() throws IOException, InterruptedException {
        guard.throwIfRefused();
        boolean wasDisconnected = disconnected;
        try {
            Iterator<SourceRecords> records = requireNonNull(reader.pollSplitRecords());
            if (wasDisconnected) {
                // Debezium takes a connection that the server has closed for a quiet one.
                throw new IOException("The connection to MySQL's binary log was lost.");
            }
            return records;
        } catch (RuntimeException e) {
            throw Causes.find(e, ServerException.class).filter(LogFetcher::isPurged).isPresent()
                    ? guard.logIsGone()
                    : e;
        }
    }

    /** The same error says that another reader has our server id, which a restart mends. */
    private static boolean isPurged(ServerException error) {
        return error.getErrorCode() == CANNOT_READ_BINLOG
                && !String.valueOf(error.getMessage()).contains("server_id");
    }

    private int knownColumns(TableRef table) {
        Table known =
                debezium.getDatabaseSchema()
                        .tableFor(new TableId(table.namespace(), null, table.name()));
        return known == null ? 0 : known.columns().size();
    }

    @Override
    public void close() {
        reader.close();
    }

    private final class Client extends BinaryLogClient {
        private final List<EventListener> listeners = new ArrayList<>();

        Client(Database database) {
            super(
                    database.host(),
                    database.port(),
                    database.properties().getProperty("user"),
                    database.properties().getProperty("password", ""));
            BinlogTls tls = new BinlogTls(database);
            super.setSSLMode(tls.mode());
            setSslSocketFactory(tls);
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
                    event ->
                            guard.admit(event, LogFetcher.this::knownColumns)
                                    .ifPresent(this::passOn));
        }

        /** Debezium is told nothing of TLS, and would turn it off. */
        @Override
        public void setSSLMode(SSLMode ofDebezium) {}

        /** Each log begins with the GTIDs before it, which the client misreads if one has a tag. */
        @Override
        public void setEventDeserializer(EventDeserializer events) {
            events.setEventDataDeserializer(
                    EventType.PREVIOUS_GTIDS, new NullEventDataDeserializer());
            super.setEventDeserializer(events);
        }

        @Override
        public void registerEventListener(EventListener listener) {
            listeners.add(listener);
        }

        private void passOn(Event event) {
            listeners.forEach(listener -> listener.onEvent(event));
        }
    }
}
