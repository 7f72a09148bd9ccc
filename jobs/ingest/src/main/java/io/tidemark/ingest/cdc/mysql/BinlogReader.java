package io.tidemark.ingest.cdc.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.NullEventDataDeserializer;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.ServerException;
import io.tidemark.common.error.Causes;
import io.tidemark.common.jdbc.Database;
import io.tidemark.ingest.binlog.BinlogTables;
import io.tidemark.ingest.cdc.DatabaseLog;
import io.tidemark.ingest.cdc.LogNote;
import io.tidemark.ingest.cdc.LogQueue;
import io.tidemark.ingest.cdc.connectorj.BinlogTls;
import io.tidemark.ingest.cdc.connectorj.CdcDriver;
import io.tidemark.ingest.mysql.Cascades;
import io.tidemark.ingest.table.TableChoice;
import io.tidemark.ingest.table.TableRef;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.cdc.connectors.mysql.debezium.reader.BinlogSplitReader;
import org.apache.flink.cdc.connectors.mysql.debezium.task.context.StatefulTaskContext;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfigFactory;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Flink CDC's reader of the binary log, whose events pass a {@link BinlogGuard} before Debezium
 * sees them.
 */
final class BinlogReader implements DatabaseLog.Reader {
    /**
     * The server sends a heartbeat every other second, so this much silence is a lost connection.
     */
    private static final Duration SILENCE = Duration.ofMinutes(1);

    private static final int LOWEST_SERVER_ID = 1 << 28;

    /** The server's error for a file that is missing, cut short or damaged. */
    private static final int UNREADABLE_LOG = 1236;

    private final List<BinaryLogClient.EventListener> listeners = new CopyOnWriteArrayList<>();
    private final BinlogTimes times = new BinlogTimes();
    private final StatefulTaskContext debezium;
    private final LogQueue queue;
    private final BinlogGuard guard;
    private final Consumer<String> onLostPlace;
    private final BinlogSplitReader reader;
    private volatile @Nullable Exception failure;

    BinlogReader(
            Database database,
            BinlogTables tables,
            BinlogPosition from,
            Supplier<Map<TableRef, Cascades>> cascades,
            Consumer<String> onLostPlace)
            throws IOException {
        this.onLostPlace = onLostPlace;
        MySqlSourceConfig config = config(database, tables);
        debezium = new StatefulTaskContext(config, new Client(database), new CdcConnection(config));
        queue = new LogQueue(debezium::getQueue);
        guard =
                new BinlogGuard(
                        from,
                        tables,
                        new KnownColumns(from, tables, debezium::getDatabaseSchema),
                        new CascadeWatch(cascades, queue::note),
                        queue,
                        this::passOn);
        reader = new BinlogSplitReader(debezium, 0);
        try {
            reader.submitSplit(from.toSplit());
        } catch (RuntimeException e) {
            reader.close();
            throw new IOException(e);
        }
    }

    static MySqlSourceConfig config(Database database, BinlogTables tables) {
        Properties debezium = new Properties();
        debezium.setProperty("database.jdbc.driver", CdcDriver.class.getName());
        // Debezium's connections look for the same key after they have cut off its first part.
        debezium.setProperty("database.database.jdbc.driver", CdcDriver.class.getName());
        debezium.setProperty("decimal.handling.mode", "string");
        debezium.setProperty("converters", "exact");
        debezium.setProperty("exact.type", ExactValues.class.getName());
        debezium.setProperty("poll.interval.ms", "50");
        // The client would reconnect inside a transaction, and repeat a part of it.
        debezium.setProperty("connect.keep.alive", "false");
        debezium.setProperty("connect.keep.alive.interval.ms", "2000");
        return new MySqlSourceConfigFactory()
                .hostname(database.host())
                .port(database.port())
                .username(CdcDriver.aliasOf(database))
                .password("")
                .databaseList(".*")
                .tableList(
                        tables.regexes().stream()
                                .map(TableChoice::forDebezium)
                                .toArray(String[]::new))
                // The server drops a reader when another has its id. Nothing stores the id.
                .serverId(
                        String.valueOf(
                                ThreadLocalRandom.current()
                                        .nextInt(LOWEST_SERVER_ID, Integer.MAX_VALUE - 1)))
                .serverTimeZone("UTC")
                .heartbeatInterval(Duration.ZERO)
                .debeziumProperties(debezium)
                .createConfig(0);
    }

    @Override
    public List<LogNote> poll() throws IOException, InterruptedException {
        Exception ended = failure;
        try {
            List<SourceRecord> records =
                    requireNonNull(reader.pollSplitRecords()).next().getSourceRecordList();
            if (ended != null && records.isEmpty()) {
                throw new IOException(ended);
            }

            return queue.taken(records);
        } catch (RuntimeException e) {
            throw new IOException(requireNonNullElse(e.getCause(), e));
        }
    }

    @Override
    public void close() {
        fail(new IOException("The log was closed."));
        queue.close();
        // The client's thread may wait for room in the queue, and closing waits for that thread.
        try {
            while (debezium.getQueue().remainingCapacity() < debezium.getQueue().totalCapacity()) {
                debezium.getQueue().poll();
            }
        } catch (InterruptedException | RuntimeException failed) {
            // Its failure has been reported, or no longer matters.
        }
        reader.close();
    }

    private void fail(Exception cause) {
        if (failure == null) {
            if (cause instanceof LostPlaceException) {
                onLostPlace.accept(Causes.describe(cause));
            } else if (cause instanceof ServerException error
                    && error.getErrorCode() == UNREADABLE_LOG) {
                onLostPlace.accept(
                        "the server cannot read its binary log: " + Causes.describe(cause));
            }
            failure = cause;
        }
    }

    private void take(Event event) {
        try {
            times.take(event);
            if (failure == null) {
                guard.take(event);
            }
        } catch (RuntimeException e) {
            // The client would only log it.
            fail(e);
        }
    }

    /**
     * Debezium would go on behind an event that it has failed on, and its transaction would seem
     * whole.
     */
    private void passOn(Event event) {
        listeners.forEach(listener -> listener.onEvent(event));
        Throwable failed = debezium.getErrorHandler().getProducerThrowable();
        if (failed != null) {
            throw new IllegalStateException(failed);
        }
    }

    private final class Client extends BinaryLogClient {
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
                        public void onCommunicationFailure(
                                BinaryLogClient client, Exception cause) {
                            fail(cause);
                        }

                        /**
                         * Debezium takes a connection that the server has closed for a quiet one.
                         */
                        @Override
                        public void onDisconnect(BinaryLogClient client) {
                            fail(new IOException("The connection to MySQL's binary log was lost."));
                        }
                    });
            super.registerEventListener(BinlogReader.this::take);
        }

        /** Debezium is told nothing of TLS, and would turn it off. */
        @Override
        public void setSSLMode(SSLMode ofDebezium) {}

        /** Each log begins with the GTIDs before it, which the client misreads if one has a tag. */
        @Override
        public void setEventDeserializer(EventDeserializer events) {
            events.setEventDataDeserializer(
                    EventType.PREVIOUS_GTIDS, new NullEventDataDeserializer());
            times.addTo(events);
            super.setEventDeserializer(events);
        }

        @Override
        public void registerEventListener(EventListener listener) {
            listeners.add(listener);
        }
    }
}
