package io.tidemark.ingest.cdc.mysql;

import io.tidemark.common.change.Event;
import io.tidemark.common.jdbc.Database;
import io.tidemark.ingest.binlog.BinlogChecks;
import io.tidemark.ingest.binlog.BinlogTables;
import io.tidemark.ingest.cdc.RecordDeserializer;
import io.tidemark.ingest.cdc.connectorj.CdcDriver;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableChoice;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsStateSerializer;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.metrics.MySqlSourceReaderMetrics;
import org.apache.flink.cdc.connectors.mysql.source.reader.MySqlRecordEmitter;
import org.apache.flink.cdc.connectors.mysql.source.reader.MySqlSourceReader;
import org.apache.flink.cdc.connectors.mysql.source.reader.MySqlSourceReaderContext;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplitSerializer;
import org.apache.flink.cdc.connectors.mysql.table.StartupOptions;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Flink CDC's parallel, resumable source, set up as it is for PostgreSQL: chunks are not merged
 * with the log, which is read from before the snapshot, and the key index drops the repeats.
 */
record BinlogSource(CaptureSpec capture)
        implements Source<Event, MySqlSplit, BinlogEnumerator.State> {
    private static final int LOWEST_SERVER_ID = 1 << 28;

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SplitEnumerator<MySqlSplit, BinlogEnumerator.State> createEnumerator(
            SplitEnumeratorContext<MySqlSplit> context) throws SQLException {
        try (Connection connection = capture.connect()) {
            new BinlogChecks(capture).run(connection, saidByThePreflight -> {});
        }
        MySqlSource<Event> cdc = cdc(tables(), new BinlogPosition());
        return new BinlogEnumerator(
                cdc.createEnumerator(context),
                context,
                capture,
                cdc.getConfigFactory().createConfig(0),
                null);
    }

    @Override
    public SplitEnumerator<MySqlSplit, BinlogEnumerator.State> restoreEnumerator(
            SplitEnumeratorContext<MySqlSplit> context, BinlogEnumerator.State state)
            throws SQLException {
        MySqlSource<Event> cdc = cdc(tables(), new BinlogPosition());
        return new BinlogEnumerator(
                cdc.restoreEnumerator(context, state.splits()),
                context,
                capture,
                cdc.getConfigFactory().createConfig(0),
                state.start());
    }

    /** As Flink CDC makes it, but with a {@link SplitFetcher}. */
    @Override
    public SourceReader<Event, MySqlSplit> createReader(SourceReaderContext context)
            throws SQLException {
        BinlogPosition position = new BinlogPosition();
        BinlogTables tables;
        try (Connection connection = capture.connect()) {
            // The server may have come back as a replica, whose log would just be quiet.
            new BinlogChecks(capture).demandLoggedReplication(connection);
            tables = BinlogTables.of(capture, connection);
        }
        MySqlSourceConfig config = cdc(tables, position).getConfigFactory().createConfig(0);
        MySqlSourceReaderMetrics metrics = new MySqlSourceReaderMetrics(context.metricGroup());
        metrics.registerMetrics();
        MySqlSourceReaderContext cdcContext = new MySqlSourceReaderContext(context);
        return new BinlogReader(
                new MySqlSourceReader<>(
                        () ->
                                new SplitFetcher(
                                        capture,
                                        config,
                                        cdcContext,
                                        new BinlogGuard(capture, tables, position)),
                        new MySqlRecordEmitter<>(
                                new RecordDeserializer(capture, position),
                                metrics,
                                true,
                                false,
                                false),
                        context.getConfiguration(),
                        cdcContext,
                        config),
                capture,
                position);
    }

    @Override
    public SimpleVersionedSerializer<MySqlSplit> getSplitSerializer() {
        return MySqlSplitSerializer.INSTANCE;
    }

    @Override
    public SimpleVersionedSerializer<BinlogEnumerator.State> getEnumeratorCheckpointSerializer() {
        return new BinlogEnumerator.Serializer(
                new PendingSplitsStateSerializer(getSplitSerializer()));
    }

    private BinlogTables tables() throws SQLException {
        try (Connection connection = capture.connect()) {
            return BinlogTables.of(capture, connection);
        }
    }

    private MySqlSource<Event> cdc(BinlogTables tables, BinlogPosition position) {
        Database database = capture.database();
        Properties driver = new Properties();
        driver.setProperty("forceConnectionTimeZoneToSession", "true");
        driver.setProperty("connectionTimeZone", "UTC");
        driver.setProperty("preserveInstants", "true");
        driver.setProperty("yearIsDateType", "false");
        driver.setProperty("tinyInt1isBit", "false");
        return MySqlSource.<Event>builder()
                .hostname(database.host())
                .port(database.port())
                .username(CdcDriver.aliasOf(database))
                .password("")
                .databaseList(".*")
                .tableList(TableChoice.forDebezium(tables.names().pattern()))
                // The server drops a reader when another has its id. Nothing stores the id.
                .serverId(
                        String.valueOf(
                                ThreadLocalRandom.current()
                                        .nextInt(LOWEST_SERVER_ID, Integer.MAX_VALUE - 1)))
                .serverTimeZone("UTC")
                .startupOptions(
                        capture.startup() == StartupMode.LATEST
                                ? StartupOptions.latest()
                                : StartupOptions.initial())
                .skipSnapshotBackfill(true)
                // Each chunk costs a connection, and the driver holds all its rows.
                .splitSize(16_000)
                .heartbeatInterval(Duration.ofSeconds(1))
                .jdbcProperties(driver)
                .debeziumProperties(debezium())
                .deserializer(new RecordDeserializer(capture, position))
                .build();
    }

    private static Properties debezium() {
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
        return debezium;
    }
}
