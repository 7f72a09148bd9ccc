package io.tidemark.ingest.cdc.postgres;

import io.tidemark.common.change.Event;
import io.tidemark.common.connector.ForwardingSource;
import io.tidemark.common.jdbc.Database;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableChoice;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.wal.Publication;
import io.tidemark.ingest.wal.ReplicationSlot;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.base.options.StartupOptions;
import org.apache.flink.cdc.connectors.base.source.assigner.state.PendingSplitsState;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.postgres.source.PostgresSourceBuilder.PostgresIncrementalSource;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfigFactory;

/**
 * Flink CDC's parallel, resumable source, set up so that it misses nothing.
 *
 * <p>Flink CDC can merge the log into each chunk of the snapshot and then pass over what lies
 * before the chunk's position. But it compares a change's own position, and a transaction may write
 * before that position and commit after it. So we turn the merging off, read the log from the
 * slot's start, and let the key index drop what the snapshot has already seen.
 */
final class WalSource extends ForwardingSource<SourceSplitBase, PendingSplitsState> {
    private static final long serialVersionUID = 1L;

    /** The driver's properties that Flink CDC takes by setters of their own. */
    private static final Set<String> LOGIN = Set.of("user", "password");

    private final CaptureSpec capture;

    WalSource(CaptureSpec capture) {
        this.capture = capture;
    }

    /** Good for serializers and boundedness only, since finding the tables takes a connection. */
    @Override
    protected Source<Event, SourceSplitBase, PendingSplitsState> wrapped() {
        return forEnumerator(List.of(new TableRef("public", "unknown")));
    }

    @Override
    public SplitEnumerator<SourceSplitBase, PendingSplitsState> createEnumerator(
            SplitEnumeratorContext<SourceSplitBase> context) throws Exception {
        new ReplicationSlot(capture).create();
        return forEnumerator(Publication.review(capture)).createEnumerator(context);
    }

    @Override
    public SplitEnumerator<SourceSplitBase, PendingSplitsState> restoreEnumerator(
            SplitEnumeratorContext<SourceSplitBase> context, PendingSplitsState checkpoint)
            throws Exception {
        new ReplicationSlot(capture).confirmedLsn();
        return forEnumerator(Publication.review(capture)).restoreEnumerator(context, checkpoint);
    }

    /**
     * Always in {@code initial} mode: in {@code latest}, Flink CDC would skip changes by position.
     */
    @Override
    public SourceReader<Event, SourceSplitBase> createReader(SourceReaderContext context)
            throws Exception {
        PostgresSourceConfigFactory config;
        try (Connection connection = capture.connect()) {
            // By the pattern, since a new shard may be published while this reader runs.
            TableChoice choice = capture.tables();
            Stream<String> tables =
                    choice.isPattern()
                            ? Stream.of(
                                    choice.regex(capture.dialect().defaultNamespace(connection)))
                            : literals(new TableChecks(capture, connection).find());
            config = config(tables, StartupOptions.initial());
        }
        LogPosition position = new LogPosition();
        WalDialect dialect = new WalDialect(config.create(0), position);
        DeferrableKeys records = new DeferrableKeys(capture, position);
        Source<Event, SourceSplitBase, ?> source = new CdcSource(config, records, dialect);
        return new WalReader(source.createReader(context), capture, position, records);
    }

    private Source<Event, SourceSplitBase, PendingSplitsState> forEnumerator(
            List<TableRef> tables) {
        PostgresSourceConfigFactory config =
                config(
                        literals(tables),
                        capture.startup() == StartupMode.LATEST
                                ? StartupOptions.latest()
                                : StartupOptions.initial());
        LogPosition unused = new LogPosition();
        return new CdcSource(
                config,
                new DeferrableKeys(capture, unused),
                new WalDialect(config.create(0), unused));
    }

    private PostgresSourceConfigFactory config(Stream<String> tables, StartupOptions startup) {
        Database database = capture.database();
        Properties driver = database.properties();
        return PostgresIncrementalSource.builder()
                .hostname(database.host())
                .port(database.port())
                .database(database.name())
                .username(driver.getProperty("user"))
                .password(driver.getProperty("password", ""))
                .tableList(tables.map(TableChoice::forDebezium).toArray(String[]::new))
                .includePartitionedTables(true)
                .slotName(capture.name())
                .decodingPluginName("pgoutput")
                .startupOptions(startup)
                .skipSnapshotBackfill(true)
                // In key order, the key index need not look for each row.
                .assignUnboundedChunkFirst(false)
                .heartbeatInterval(Duration.ofSeconds(1))
                .debeziumProperties(debezium(driver))
                .getConfigFactory();
    }

    private Properties debezium(Properties driver) {
        Properties debezium = new Properties();
        driver.stringPropertyNames().stream()
                .filter(key -> !LOGIN.contains(key))
                .forEach(key -> debezium.setProperty("database." + key, driver.getProperty(key)));
        debezium.setProperty("publication.name", capture.name());
        debezium.setProperty("publication.autocreate.mode", "disabled");
        debezium.setProperty("decimal.handling.mode", "string");
        debezium.setProperty("converters", "exact");
        debezium.setProperty("exact.type", ExactText.class.getName());
        debezium.setProperty("truncate.handling.mode", "include");
        debezium.setProperty("tombstones.on.delete", "false");
        debezium.setProperty("status.update.interval.ms", "1000");
        debezium.setProperty("poll.interval.ms", "50");
        return debezium;
    }

    private static Stream<String> literals(List<TableRef> tables) {
        return tables.stream().map(table -> TableChoice.literal(table.toString()));
    }
}
