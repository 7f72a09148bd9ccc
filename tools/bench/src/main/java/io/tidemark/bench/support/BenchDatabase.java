package io.tidemark.bench.support;

import static io.tidemark.common.jdbc.DatabaseProduct.MYSQL;
import static io.tidemark.common.jdbc.DatabaseProduct.POSTGRESQL;

import io.tidemark.cli.local.WorkFolder;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.sandbox.MySqlServer;
import io.tidemark.sandbox.Ports;
import io.tidemark.sandbox.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * An empty database on a server of its own.
 *
 * @param connection an administrator's, that commits each statement
 */
public record BenchDatabase(
        DatabaseProduct product, String url, String user, Connection connection) {
    private static final List<String> MYSQL_TUNING =
            List.of(
                    "--innodb-buffer-pool-size=2G",
                    "--innodb-redo-log-capacity=1G",
                    "--innodb-flush-log-at-trx-commit=0",
                    "--sync-binlog=0");

    /** Measures on PostgreSQL and then on MySQL, each if it is wanted and installed. */
    public static void onEach(
            Set<DatabaseProduct> wanted,
            ThrowingConsumer<BenchDatabase, Exception> measure,
            String... mySqlOptions)
            throws Exception {
        if (wanted.contains(POSTGRESQL)) {
            try (WorkFolder folder = WorkFolder.temporary();
                    PostgresServer server = PostgresServer.start(folder.path(), Ports.free())) {
                String url = server.jdbcUrl("postgres");
                try (Connection connection = DriverManager.getConnection(url, "postgres", "")) {
                    measure.accept(new BenchDatabase(POSTGRESQL, url, "postgres", connection));
                }
            }
        }
        if (wanted.contains(MYSQL) && MySqlServer.isInstalled()) {
            String[] options =
                    Stream.concat(MYSQL_TUNING.stream(), Stream.of(mySqlOptions))
                            .toArray(String[]::new);
            try (WorkFolder folder = WorkFolder.temporary();
                    MySqlServer server = MySqlServer.start(folder.path(), options);
                    Connection connection = server.connect("mysql")) {
                Sql.execute(connection, "CREATE DATABASE bench; USE bench");
                measure.accept(
                        new BenchDatabase(MYSQL, server.jdbcUrl("bench"), "root", connection));
            }
        }
    }
}
