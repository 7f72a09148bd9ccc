package io.tidemark.ingest;

import io.tidemark.common.connector.Endpoint;
import io.tidemark.common.connector.Leftover;
import io.tidemark.common.connector.SourceFootprint;
import io.tidemark.common.error.Causes;
import io.tidemark.ingest.follow.CaptureSources;
import io.tidemark.ingest.follow.ServerCapture;
import io.tidemark.ingest.table.CaptureSpec;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.flink.util.function.BiConsumerWithException;

/**
 * The slots, publications and triggers of one captured table or database, on each of its servers.
 */
record CaptureFootprint(List<ServerCapture> servers, CaptureSources sources)
        implements SourceFootprint {
    @Override
    public List<Endpoint> endpoints() {
        return servers.stream()
                .map(ServerCapture::capture)
                .map(CaptureFootprint::endpointOf)
                .toList();
    }

    private static Endpoint endpointOf(CaptureSpec capture) {
        boolean whole = capture.mirror() != null;
        return new Endpoint(
                Endpoint.Access.READ,
                whole ? Endpoint.Kind.DATABASE : Endpoint.Kind.TABLE,
                whole ? capture.database().name() : capture.tables().text(),
                capture.database().address(),
                capture.shape().name(),
                "");
    }

    /** Of the tables that share a log, the first speaks for all. */
    private void onEachServer(
            BiConsumerWithException<ServerCapture, Connection, SQLException> work) {
        for (ServerCapture server : servers) {
            if (sources.sharing(server).get(0).name().equals(server.capture().name())) {
                CapturedTable.connected(server, connection -> work.accept(server, connection));
            }
        }
    }

    @Override
    public List<Leftover> installed(Retired pipeline) {
        List<Leftover> all = new ArrayList<>();
        onEachServer(
                (server, connection) -> {
                    CaptureSpec capture = server.capture();
                    if (server.isInUse(connection)) {
                        throw capture.refusal(
                                "the job runs: its replication slot %s is being read. Stop it first."
                                        .formatted(capture.logName()));
                    }
                    server.installed(sources.sharing(server), connection)
                            .forEach(
                                    (name, statements) ->
                                            all.add(removable(server, name, statements)));
                });
        return all;
    }

    private static Leftover removable(ServerCapture server, String name, List<String> statements) {
        return Leftover.removable(
                server.capture().database().title(),
                name,
                () ->
                        CapturedTable.connected(
                                server,
                                connection -> run(statements, server.capture(), connection)));
    }

    @Override
    public OptionalLong heldLogBytes() {
        LongStream.Builder held = LongStream.builder();
        onEachServer((server, connection) -> server.heldLogBytes(connection).ifPresent(held));
        return held.build().reduce(Long::sum);
    }

    @Override
    public void apply(Action action, boolean execute, Consumer<String> script) {
        onEachServer(
                (server, connection) -> {
                    CaptureSpec capture = server.capture();
                    List<CaptureSpec> sharing = sources.sharing(server);
                    List<String> statements =
                            action == Action.INSTALL
                                    ? server.installation(sharing, !execute, connection)
                                    : server.installed(sharing, connection).values().stream()
                                            .flatMap(List::stream)
                                            .toList();
                    script.accept(
                            "-- "
                                    + capture.database()
                                    + (statements.isEmpty() ? ": nothing to do" : ""));
                    statements.forEach(
                            statement -> script.accept(capture.dialect().forClient(statement)));
                    if (execute) {
                        run(statements, capture, connection);
                    }
                });
    }

    private static void run(List<String> statements, CaptureSpec capture, Connection connection) {
        try {
            capture.dialect().run(connection, statements);
        } catch (SQLException e) {
            throw capture.refusal(
                    "%s did not take these statements: %s. Stop the job if it runs; or have 'tidemark capture' print them with --print, and give them to an administrator."
                            .formatted(capture.database(), Causes.withoutSeverity(e)));
        }
    }
}
