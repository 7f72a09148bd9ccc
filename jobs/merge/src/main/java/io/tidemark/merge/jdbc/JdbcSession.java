package io.tidemark.merge.jdbc;

import io.tidemark.common.error.Causes;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.postgres.TableName;
import io.tidemark.merge.store.Session;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A connection that turns a missing privilege into a refusal, since no retry would help. */
final class JdbcSession implements Session, AutoCloseable {
    private final JdbcDialect dialect;
    private final Connection connection;

    JdbcSession(JdbcDialect dialect) throws SQLException {
        this.dialect = dialect;
        this.connection = dialect.catalog().connect(dialect.target().database());
    }

    Connection connection() {
        return connection;
    }

    @Override
    public void execute(String sql, Object... values) throws SQLException {
        try {
            Sql.execute(connection, sql, values);
        } catch (SQLException e) {
            throw refuseIfDenied(e);
        }
    }

    @Override
    public List<List<@Nullable String>> query(String sql, Object... values) throws SQLException {
        try {
            return Sql.list(connection, sql, JdbcSession::texts, values);
        } catch (SQLException e) {
            throw refuseIfDenied(e);
        }
    }

    private static List<@Nullable String> texts(ResultSet row) throws SQLException {
        List<@Nullable String> texts = new ArrayList<>();
        for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
            texts.add(row.getString(i));
        }
        return texts;
    }

    private SQLException refuseIfDenied(SQLException failure) throws SQLException {
        Optional<String> grant = dialect.catalog().grantFor(failure, connection, dialect.target());
        if (grant.isPresent()) {
            throw dialect.target()
                    .refusal(
                            "the user may not write table "
                                    + dialect.target().table()
                                    + ": "
                                    + Causes.describe(failure).replaceFirst("^ERROR: ", "")
                                    + ". Run "
                                    + grant.get()
                                    + ";");
        }
        return failure;
    }

    @Override
    public void delete(TableName table, String condition, Object... values) throws SQLException {
        execute("DELETE FROM " + table.sql() + " WHERE " + condition, values);
    }

    @Override
    public String quote(String identifier) {
        return Sql.quote(identifier);
    }

    @Override
    public String ago(Duration time) {
        return "(" + dialect.statements().now() + " - INTERVAL '" + time.toSeconds() + "' SECOND)";
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
