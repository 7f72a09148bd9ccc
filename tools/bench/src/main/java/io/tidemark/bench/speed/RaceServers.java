package io.tidemark.bench.speed;

import io.tidemark.bench.speed.database.Postgres;
import io.tidemark.bench.speed.kafka.Broker;
import io.tidemark.cli.local.WorkFolder;
import io.tidemark.sandbox.KafkaBroker;
import io.tidemark.sandbox.Ports;
import io.tidemark.sandbox.PostgresServer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.apache.flink.core.fs.AutoCloseableRegistry;
import org.jspecify.annotations.Nullable;

/**
 * The broker and the database. Each starts when a race first needs it, so that it takes no CPU from
 * earlier races.
 */
final class RaceServers implements AutoCloseable {
    private final AutoCloseableRegistry resources = new AutoCloseableRegistry();
    private @Nullable Broker broker;
    private @Nullable Postgres postgres;

    Broker topics() throws IOException {
        if (broker == null) {
            KafkaBroker server = KafkaBroker.start(newFolder(), Ports.free(), Map.of());
            resources.registerCloseable(server);
            broker = new Broker(server.address());
        }
        return broker;
    }

    Postgres postgres() throws IOException, SQLException {
        if (postgres == null) {
            PostgresServer server = PostgresServer.start(newFolder(), Ports.free());
            resources.registerCloseable(server);
            postgres = new Postgres(server.jdbcUrl("postgres"));
        }
        return postgres;
    }

    private Path newFolder() throws IOException {
        WorkFolder folder = WorkFolder.temporary();
        resources.registerCloseable(folder);
        return folder.path();
    }

    @Override
    public void close() throws Exception {
        resources.close();
    }
}
