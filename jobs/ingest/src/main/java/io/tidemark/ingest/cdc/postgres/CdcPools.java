package io.tidemark.ingest.cdc.postgres;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.debezium.jdbc.JdbcConfiguration;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.cdc.connectors.base.config.JdbcSourceConfig;
import org.apache.flink.cdc.connectors.base.relational.connection.ConnectionPoolId;
import org.apache.flink.cdc.connectors.postgres.source.PostgresConnectionPoolFactory;

/**
 * Flink CDC's pools of connections, with the properties of the script's URL. Its own pools leave
 * those out, and so would verify no server and show no certificate.
 */
final class CdcPools extends PostgresConnectionPoolFactory {
    @Override
    public HikariDataSource createPooledDataSource(JdbcSourceConfig source) {
        HikariConfig pool = new HikariConfig();
        pool.setPoolName(CONNECTION_POOL_PREFIX + source.getHostname() + ":" + source.getPort());
        pool.setDriverClassName(source.getDriverClassName());
        pool.setJdbcUrl(getJdbcUrl(source));
        pool.setDataSourceProperties(
                source.getDbzConfiguration().subset("database.", true).asProperties());
        pool.setMinimumIdle(MINIMUM_POOL_SIZE);
        pool.setMaximumPoolSize(source.getConnectionPoolSize());
        pool.setConnectionTimeout(source.getConnectTimeout().toMillis());
        return new HikariDataSource(pool);
    }

    /** URLs that differ in a property share no pool. The id is logged, so it has no password. */
    @Override
    public ConnectionPoolId getPoolId(JdbcConfiguration config, String factory) {
        Map<String, String> properties = new TreeMap<>(config.asMap());
        properties.keySet().removeIf(name -> name.contains("password"));
        properties.keySet().removeIf(name -> name.startsWith("history"));
        return new ConnectionPoolId(
                config.getHostname(),
                config.getPort(),
                config.getUser(),
                config.getDatabase() + properties,
                factory);
    }
}
