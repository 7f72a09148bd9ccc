package io.tidemark.ingest;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Event;
import io.tidemark.common.connector.DatabaseCatalog;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.MirrorSource;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.SourceLocation;
import io.tidemark.common.state.StateSignature;
import io.tidemark.ingest.follow.CaptureSources;
import io.tidemark.ingest.follow.ServerCapture;
import io.tidemark.ingest.follow.StillDatabase;
import io.tidemark.ingest.heal.KnownDatabaseOperator;
import io.tidemark.ingest.mirror.ColumnHints;
import io.tidemark.ingest.mirror.Definitions;
import io.tidemark.ingest.mirror.Survey;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.MirrorScope;
import io.tidemark.ingest.table.StartupMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** All chosen tables of one schema, for a copy that follows their definitions. */
final class CapturedDatabase implements MirrorSource {
    private final DeclaredTable database;
    private final ServerCapture server;
    private final CaptureSources sources;
    private final List<String> notes = new ArrayList<>();
    private @Nullable List<MirrorTable> tables;

    CapturedDatabase(DeclaredTable database, ServerCapture server, CaptureSources sources) {
        this.database = database;
        this.server = server;
        this.sources = sources;
    }

    private RepairRequest reread() {
        MirrorScope scope = requireNonNull(server.capture().mirror());
        return scope.rereadsAll() || !scope.reread().isEmpty()
                ? database.settings().repairs().reread()
                : RepairRequest.NONE;
    }

    @Override
    public DataStream<Event> read(
            StreamExecutionEnvironment environment, Rejects rejects, String uid) {
        CaptureSpec capture = server.capture();
        String schema = database.find(DatabaseCatalog.SCHEMA).map(name -> name + ".").orElse("");
        StateSignature signature =
                new StateSignature(
                                "database '" + database.shape().name() + "'",
                                database.settings().name())
                        .with(
                                Clause.SOURCE,
                                SourceLocation.ofCapture(
                                        schema + "*",
                                        true,
                                        "",
                                        "",
                                        capture.startup() == StartupMode.SNAPSHOT
                                                ? "snapshot"
                                                : ""))
                        .notingReread(reread());
        return KnownDatabaseOperator.after(
                sources.read(server, environment, uid, reread()), capture, signature, uid);
    }

    @Override
    public Optional<MirrorSource> once() {
        ServerCapture still =
                server.followsLog()
                        ? new StillDatabase(server.capture().readOnce(), server)
                        : server;
        return Optional.of(new CapturedDatabase(database, still, sources));
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        Consumer<String> placed =
                warning ->
                        warnings.accept(server.capture().database().declaredAt() + ": " + warning);
        CapturedTable.connected(server, connection -> server.checkServer(connection, placed));
        if (tables().isEmpty() && notes.isEmpty()) {
            placed.accept(
                    "database '%s' has no table yet that its user can see. Check 'schema', 'tables' and the grants; letter case counts."
                            .formatted(database.shape().name()));
        }
        notes.forEach(placed);
    }

    @Override
    public List<MirrorTable> tables() {
        if (tables == null) {
            List<MirrorTable> all = new ArrayList<>();
            CapturedTable.connected(server, connection -> survey(connection, all));
            tables = all;
        }
        return tables;
    }

    private void survey(Connection connection, List<MirrorTable> all) throws SQLException {
        CaptureSpec capture = server.capture();
        Survey survey =
                Survey.ofAll(capture, connection, some -> server.checkTables(connection, some));
        Definitions definitions =
                new Definitions(
                        capture,
                        connection,
                        capture.dialect().identity(connection, capture.tables()),
                        reread(),
                        () -> 0L);
        for (Survey.Found found : survey.found().values()) {
            all.add(definitions.next(null, found, new ColumnHints()).table());
        }
        notes.addAll(survey.notes());
    }

    @Override
    public Optional<Footprint> footprint() {
        return Optional.of(new CaptureFootprint(List.of(server), sources));
    }
}
