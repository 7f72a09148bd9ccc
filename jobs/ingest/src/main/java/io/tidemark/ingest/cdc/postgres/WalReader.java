package io.tidemark.ingest.cdc.postgres;

import static java.util.Objects.requireNonNullElse;

import io.debezium.jdbc.JdbcConnection.ConnectionFactory;
import io.debezium.pipeline.DataChangeEvent;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.runtime.QuietClose;
import io.tidemark.ingest.cdc.DatabaseLog;
import io.tidemark.ingest.cdc.LogQueue;
import io.tidemark.ingest.table.TableChoice;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.LongSupplier;
import org.apache.flink.cdc.connectors.base.source.meta.split.StreamSplit;
import org.apache.flink.cdc.connectors.postgres.source.PostgresSourceBuilder.PostgresIncrementalSource;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfig;
import org.apache.flink.cdc.connectors.postgres.source.fetch.PostgresSourceFetchTaskContext;
import org.apache.flink.cdc.connectors.postgres.source.fetch.PostgresStreamFetchTask;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffset;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Flink CDC's reader of a slot, with a {@link StreamFilter} on its connection. */
final class WalReader implements DatabaseLog.Reader {
    /** The driver's properties that Flink CDC takes by setters of their own. */
    private static final Set<String> LOGIN = Set.of("user", "password");

    private final PostgresSourceFetchTaskContext context;
    private final PostgresStreamFetchTask task;
    private final LogQueue queue;
    private final Thread thread;
    private volatile @Nullable Connection connection;
    private volatile @Nullable Throwable failure;

    /**
     * @param tables regular expressions
     * @param onStart runs once the server has handed over the slot
     */
    WalReader(
            Database database,
            List<String> tables,
            WalPosition from,
            LongSupplier releasedLsn,
            Runnable onStart)
            throws IOException {
        PostgresSourceConfig config = config(database, tables, from.slot());
        // With no LSN, Debezium starts where the slot stands. With one, it would search the stream
        // for it.
        StreamSplit split =
                new StreamSplit(
                        StreamSplit.STREAM_SPLIT_ID,
                        PostgresOffset.of(Map.of("ts_usec", "0")),
                        PostgresOffset.NO_STOPPING_OFFSET,
                        new ArrayList<>(),
                        new HashMap<>(),
                        0);
        context =
                new PostgresSourceFetchTaskContext(
                        config,
                        new org.apache.flink.cdc.connectors.postgres.source.PostgresDialect(
                                config));
        task = new PostgresStreamFetchTask(split);
        queue = new LogQueue(context::getQueue);
        try {
            context.configure(split);
        } catch (RuntimeException e) {
            QuietClose.of(context::close);
            throw new IOException(e);
        }
        ReplicationStreamHook hook =
                new ReplicationStreamHook(
                        () -> {
                            onStart.run();
                            return new StreamFilter(from, releasedLsn, queue);
                        });
        PrivateField.CONNECTION_FACTORY.replace(
                context.getReplicationConnection(),
                factory ->
                        (ConnectionFactory)
                                settings -> {
                                    Connection opened =
                                            hook.installOn(
                                                    ((ConnectionFactory) factory)
                                                            .connect(settings));
                                    connection = opened;
                                    return opened;
                                });
        thread = new Thread(this::run, "tidemark-wal");
        thread.setDaemon(true);
        thread.start();
    }

    private static PostgresSourceConfig config(
            Database database, List<String> tables, String slot) {
        Properties driver = database.properties();
        Properties debezium = new Properties();
        driver.stringPropertyNames().stream()
                .filter(key -> !LOGIN.contains(key))
                .forEach(key -> debezium.setProperty("database." + key, driver.getProperty(key)));
        debezium.setProperty("publication.name", slot);
        debezium.setProperty("publication.autocreate.mode", "disabled");
        debezium.setProperty("slot.max.retries", "0");
        debezium.setProperty("decimal.handling.mode", "string");
        debezium.setProperty("converters", "exact");
        debezium.setProperty("exact.type", ExactText.class.getName());
        debezium.setProperty("tombstones.on.delete", "false");
        debezium.setProperty("status.update.interval.ms", "1000");
        debezium.setProperty("poll.interval.ms", "50");
        return PostgresIncrementalSource.builder()
                .hostname(database.host())
                .port(database.port())
                .database(database.name())
                .username(driver.getProperty("user"))
                .password(driver.getProperty("password", ""))
                .tableList(tables.stream().map(TableChoice::forDebezium).toArray(String[]::new))
                .includePartitionedTables(true)
                .slotName(slot)
                .decodingPluginName("pgoutput")
                .heartbeatInterval(Duration.ZERO)
                .debeziumProperties(debezium)
                .getConfigFactory()
                .create(0);
    }

    private void run() {
        try {
            task.execute(context);
            failure = new IOException("The connection to PostgreSQL's log was lost.");
        } catch (Throwable e) {
            failure = e;
        }
    }

    @Override
    public List<SourceRecord> poll() throws IOException, InterruptedException {
        Throwable ended = failure;
        try {
            List<SourceRecord> records =
                    context.getQueue().poll().stream().map(DataChangeEvent::getRecord).toList();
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
        queue.close();
        thread.interrupt();
        QuietClose.of(task::close);
        Connection stream = connection;
        if (stream != null) {
            // A polite end would first take all that the server has sent.
            QuietClose.of(() -> stream.abort(Runnable::run));
        }
        QuietClose.of(() -> thread.join(10_000));
        QuietClose.of(context::close);
    }
}
