package io.tidemark.ingest.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.Event;
import io.tidemark.common.postgres.TableName;
import io.tidemark.common.runtime.WrappedSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import java.util.Set;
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
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffsetFactory;

/**
 * Flink CDC's parallel, resumable source, set up so that it misses nothing.
 *
 * <p>Flink CDC can merge the log into each chunk of the snapshot and then pass over what lies
 * before the chunk's position. But it compares a change's own position, and a transaction may write
 * before that position and commit after it. So we turn the merging off, read the log from the
 * slot's start, and let the key index drop what the snapshot has already seen.
 */
final class WalSource extends WrappedSource<SourceSplitBase, PendingSplitsState> {
    private static final long serialVersionUID = 1L;

    /** The driver's properties that Flink CDC takes by setters of their own. */
    private static final Set<String> ADDRESS_AND_LOGIN =
            Set.of("PGHOST", "PGPORT", "PGDBNAME", "user", "password");

    private final WalCapture capture;

    WalSource(WalCapture capture) {
        this.capture = capture;
    }

    /** Good for serializers and boundedness only, since finding the schema takes a connection. */
    @Override
    protected Source<Event, SourceSplitBase, PendingSplitsState> wrapped() {
        return cdc(new TableName("public", capture.table().table()), new LogPosition());
    }

    @Override
    public SplitEnumerator<SourceSplitBase, PendingSplitsState> createEnumerator(
            SplitEnumeratorContext<SourceSplitBase> context) throws Exception {
        TableName table = new Slot(capture).create();
        return cdc(table, new LogPosition()).createEnumerator(context);
    }

    @Override
    public SplitEnumerator<SourceSplitBase, PendingSplitsState> restoreEnumerator(
            SplitEnumeratorContext<SourceSplitBase> context, PendingSplitsState checkpoint)
            throws Exception {
        new Slot(capture).confirmedLsn();
        return cdc(resolveTable(), new LogPosition()).restoreEnumerator(context, checkpoint);
    }

    @Override
    public SourceReader<Event, SourceSplitBase> createReader(SourceReaderContext context)
            throws Exception {
        LogPosition position = new LogPosition();
        return new WalReader(
                cdc(resolveTable(), position).createReader(context), new Slot(capture), position);
    }

    private TableName resolveTable() throws SQLException {
        try (Connection connection = capture.database().connect()) {
            return new CaptureChecks(capture, connection).resolveTable();
        }
    }

    private Source<Event, SourceSplitBase, PendingSplitsState> cdc(
            TableName table, LogPosition position) {
        Properties server = capture.database().properties();
        String schema = requireNonNull(table.schema());
        PostgresSourceConfigFactory config =
                PostgresIncrementalSource.builder()
                        .hostname(server.getProperty("PGHOST"))
                        .port(Integer.parseInt(server.getProperty("PGPORT")))
                        .database(server.getProperty("PGDBNAME"))
                        .username(server.getProperty("user"))
                        .password(server.getProperty("password", ""))
                        .schemaList(literal(schema))
                        .tableList(literal(schema + "." + table.table()))
                        .slotName(capture.slot())
                        .decodingPluginName("pgoutput")
                        .startupOptions(StartupOptions.initial())
                        .skipSnapshotBackfill(true)
                        // The slot trails, so that the last few checkpoints can all be restored.
                        .lsnCommitCheckpointsDelay(3)
                        .heartbeatInterval(Duration.ofSeconds(1))
                        .debeziumProperties(debezium(server))
                        .getConfigFactory();
        return new PostgresIncrementalSource<>(
                config,
                new RecordDeserializer(capture, position),
                new PostgresOffsetFactory(),
                new WalDialect(config.create(0)));
    }

    private Properties debezium(Properties server) {
        Properties debezium = new Properties();
        server.stringPropertyNames().stream()
                .filter(key -> !ADDRESS_AND_LOGIN.contains(key))
                .forEach(key -> debezium.setProperty("database." + key, server.getProperty(key)));
        debezium.setProperty("publication.name", capture.slot());
        debezium.setProperty("publication.autocreate.mode", "disabled");
        debezium.setProperty("decimal.handling.mode", "string");
        debezium.setProperty("truncate.handling.mode", "include");
        debezium.setProperty("tombstones.on.delete", "false");
        debezium.setProperty("poll.interval.ms", "50");
        return debezium;
    }

    /** Debezium takes names as a list of regular expressions that ignore letter case. */
    private static String literal(String name) {
        return name.codePoints()
                .mapToObj(
                        c ->
                                Character.isLetterOrDigit(c)
                                        ? Character.toString(c)
                                        : "\\x{" + Integer.toHexString(c) + "}")
                .collect(joining("", "(?-i)", ""));
    }
}
