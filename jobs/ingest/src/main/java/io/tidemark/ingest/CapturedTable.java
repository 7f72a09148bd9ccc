package io.tidemark.ingest;

import io.tidemark.common.change.Event;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.SourceLineage;
import io.tidemark.common.error.Position;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.SourceLocation;
import io.tidemark.ingest.follow.CaptureSources;
import io.tidemark.ingest.follow.ServerCapture;
import io.tidemark.ingest.heal.KnownRowsOperator;
import io.tidemark.ingest.shard.ServerUnionOperator;
import io.tidemark.ingest.shard.ShardKeyOperator;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.StartupMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.function.ThrowingConsumer;

/** One declared table, read from each of its servers. */
record CapturedTable(DeclaredTable table, List<ServerCapture> servers, CaptureSources sources)
        implements ChangeSource {
    @Override
    public DataStream<Event> read(
            StreamExecutionEnvironment environment, String uid, RepairRequest reread) {
        boolean several = servers.size() > 1;
        List<DataStream<Event>> reads = new ArrayList<>();
        for (ServerCapture server : servers) {
            String own = several ? uid + "@" + server.capture().database() : uid;
            reads.add(
                    KnownRowsOperator.after(
                            sources.read(server, environment, own, reread), server, reread, own));
        }
        DataStream<Event> changes = several ? ServerUnionOperator.join(reads, uid) : reads.get(0);
        return several || first().tables().isPattern()
                ? ShardKeyOperator.guard(changes, table, several, reread, uid)
                : changes;
    }

    private CaptureSpec first() {
        return servers.get(0).capture();
    }

    @Override
    public Optional<Footprint> footprint() {
        return Optional.of(new CaptureFootprint(servers, sources));
    }

    @Override
    public Splits splits() {
        return Splits.ONE_READER;
    }

    /** Saved cursors mean nothing to another method or column. */
    @Override
    public String location() {
        CaptureMethod method = table.get(CaptureOptions.METHOD);
        StartupMode startup = table.get(CaptureOptions.STARTUP);
        return SourceLocation.ofCapture(
                first().tables().text(),
                first().tables().isPattern(),
                method == CaptureMethod.LOG ? "" : method.name().toLowerCase(Locale.ROOT),
                method.watchesColumn() ? table.get(CaptureOptions.CURSOR_COLUMN) : "",
                startup == StartupMode.INITIAL ? "" : startup.name().toLowerCase(Locale.ROOT));
    }

    @Override
    public Optional<SourceLineage> lineage() {
        return Optional.of(
                new CaptureLineage(
                        servers.stream().map(ServerCapture::capture).toList(),
                        servers.get(0).method()));
    }

    @Override
    public boolean fillsAddedColumns() {
        return first().startup() != StartupMode.SNAPSHOT;
    }

    @Override
    public boolean skipsHistory() {
        return first().startup() == StartupMode.LATEST;
    }

    /** A bare snapshot has each key once. */
    @Override
    public boolean insertOnly() {
        return first().startup() == StartupMode.SNAPSHOT
                && table.find(Connector.VERSION_COLUMN).isEmpty();
    }

    @Override
    public boolean matchedByKey() {
        return !insertOnly();
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        for (ServerCapture server : servers) {
            Position place = server.capture().database().declaredAt();
            connected(
                    server,
                    connection ->
                            server.check(
                                    connection,
                                    warning -> warnings.accept(place + ": " + warning)));
        }
    }

    static void connected(ServerCapture server, ThrowingConsumer<Connection, SQLException> work) {
        try (Connection connection = server.capture().connect()) {
            work.accept(connection);
        } catch (SQLException e) {
            throw server.capture().database().refusal(e);
        }
    }
}
