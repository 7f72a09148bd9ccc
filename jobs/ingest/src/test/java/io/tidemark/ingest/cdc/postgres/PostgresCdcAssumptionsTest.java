package io.tidemark.ingest.cdc.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.debezium.jdbc.JdbcConfiguration;
import io.debezium.jdbc.JdbcConnection;
import io.debezium.jdbc.JdbcConnection.ConnectionFactory;
import io.tidemark.ingest.cdc.LogQueue;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.copy.CopyDual;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.ReplicationProtocol;
import org.postgresql.core.v3.replication.V3ReplicationProtocol;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationConnectionImpl;
import org.postgresql.replication.PGReplicationStream;

/** What this package assumes of its libraries. A failure names the class to reread. */
class PostgresCdcAssumptionsTest {
    /** An object whose methods answer by their names. Any other does nothing. */
    private static <T> T fake(
            Class<T> type, Map<String, Function<Object[], @Nullable Object>> methods) {
        return type.cast(
                Proxy.newProxyInstance(
                        type.getClassLoader(),
                        new Class<?>[] {type},
                        (proxy, method, arguments) ->
                                methods.getOrDefault(
                                                method.getName(),
                                                unused ->
                                                        method.getReturnType() == boolean.class
                                                                ? false
                                                                : null)
                                        .apply(arguments)));
    }

    @Test
    void debeziumOpensItsConnectionThroughAPrivateField() throws SQLException {
        Connection opened = fake(Connection.class, Map.of());

        JdbcConnection debezium =
                new JdbcConnection(JdbcConfiguration.empty(), config -> null, "\"", "\"");

        PrivateField.CONNECTION_FACTORY.replace(
                debezium, old -> (ConnectionFactory) config -> opened);
        assertThat(debezium.connection() == opened).as("Reread WalReader").isTrue();
    }

    @Test
    void theDriverConfirmsOnlyThePositionThatACheckpointHasReleased() throws SQLException {
        List<Long> confirmed = new ArrayList<>();
        // A status message has its kind and the received position before the confirmed one.
        CopyDual server =
                fake(
                        CopyDual.class,
                        Map.of(
                                "isActive",
                                unused -> true,
                                "writeToCopy",
                                message ->
                                        confirmed.add(
                                                ByteBuffer.wrap((byte[]) message[0]).getLong(9))));
        ReplicationProtocol protocol =
                new V3ReplicationProtocol(
                        fake(QueryExecutor.class, Map.of("startCopy", unused -> server)), null);
        BaseConnection driver =
                fake(BaseConnection.class, Map.of("getReplicationProtocol", unused -> protocol));
        LogQueue queue =
                new LogQueue(
                        () -> {
                            throw new AssertionError("Nothing is read.");
                        });
        new ReplicationStreamHook(
                        () ->
                                new StreamFilter(
                                        new WalPosition("slot", 0, "", 1, ""), () -> 100, queue))
                .installOn(fake(Connection.class, Map.of("unwrap", unused -> driver)));
        PGReplicationStream stream =
                new PGReplicationConnectionImpl(driver)
                        .replicationStream()
                        .logical()
                        .withSlotName("slot")
                        .withStatusInterval(0, TimeUnit.SECONDS)
                        .start();
        stream.setFlushedLSN(LogSequenceNumber.valueOf(999));
        stream.forceUpdateStatus();

        assertThat(confirmed)
                .as("Reread ReplicationStreamHook and StreamFilter")
                .containsExactly(100L);
    }

    /** What only a server can show is covered by the end-to-end tests, and by reading. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    org/apache/flink/cdc/connectors/postgres/source/PostgresDialect | flink-connector-postgres-cdc-3.6.0-2.2 | WalReader and WalPosition
                    io/debezium/jdbc/JdbcConnection | debezium-core-1.9.8.Final | Transactions, LogQueue, StructReader and ExactText
                    """)
    void theLibraryIsTheVersionThatWasRead(String resource, String jar, String classes) {
        assertThat(String.valueOf(getClass().getResource("/" + resource + ".class")))
                .as("Reread %s against the new version, then update this line", classes)
                .contains(jar + ".jar");
    }
}
