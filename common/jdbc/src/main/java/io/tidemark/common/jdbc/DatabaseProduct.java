package io.tidemark.common.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Locale;
import java.util.Properties;

/** A kind of database server, and what its driver needs. */
public enum DatabaseProduct {
    POSTGRESQL("PostgreSQL", 5432) {
        @Override
        Connection connect(String address, Properties properties) throws SQLException {
            properties.putIfAbsent("loginTimeout", "10");
            properties.putIfAbsent("tcpKeepAlive", "true");
            properties.putIfAbsent("ApplicationName", "tidemark");
            return new org.postgresql.Driver().connect(scheme() + address, properties);
        }
    },
    MYSQL("MySQL", 3306) {
        @Override
        Connection connect(String address, Properties properties) throws SQLException {
            properties.putIfAbsent("connectTimeout", "10000");
            return new com.mysql.cj.jdbc.NonRegisteringDriver()
                    .connect(scheme() + address, properties);
        }
    },
    /** Reached through its HTTP interface, since the JDBC driver does not work with old servers. */
    CLICKHOUSE("ClickHouse", 8123) {
        @Override
        Connection connect(String address, Properties properties) throws SQLException {
            throw new SQLFeatureNotSupportedException("ClickHouse is not reached through JDBC.");
        }
    };

    private final String title;
    private final int defaultPort;

    DatabaseProduct(String title, int defaultPort) {
        this.title = title;
        this.defaultPort = defaultPort;
    }

    /** Not through DriverManager, which cannot see a driver in a job's own class loader. */
    abstract Connection connect(String address, Properties properties) throws SQLException;

    String scheme() {
        return "jdbc:" + name().toLowerCase(Locale.ROOT) + "://";
    }

    int defaultPort() {
        return defaultPort;
    }

    @Override
    public String toString() {
        return title;
    }
}
