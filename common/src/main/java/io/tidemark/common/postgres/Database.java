package io.tidemark.common.postgres;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.Position;
import io.tidemark.common.error.Refusal;
import java.io.Serializable;
import java.net.URL;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL database that a table's options name.
 *
 * @param declaredAt where the script names it, for messages
 */
public record Database(
        String url, @Nullable String username, @Nullable String password, Position declaredAt)
        implements Serializable {
    public static final ConfigOption<String> URL =
            ConfigOptions.key("url").stringType().noDefaultValue();
    public static final ConfigOption<String> USERNAME =
            ConfigOptions.key("username").stringType().noDefaultValue();
    public static final ConfigOption<String> PASSWORD =
            ConfigOptions.key("password").stringType().noDefaultValue();

    public static Database of(DeclaredTable table) {
        String url = table.require(URL);
        if (!url.matches("jdbc:postgresql://[^/?@]+/[^/?]+(\\?.*)?")
                || org.postgresql.Driver.parseURL(url, null) == null) {
            throw table.error(
                    URL.key(),
                    "'url' must have the form jdbc:postgresql://host:port/database. This version"
                            + " supports no other database.");
        }
        return new Database(
                url,
                table.find(USERNAME).orElse(null),
                table.find(PASSWORD).orElse(null),
                table.positionOf(URL));
    }

    /** The driver's properties, with what the URL says on top. */
    public Properties properties() {
        Properties properties = new Properties();
        if (username != null) {
            properties.setProperty("user", username);
        }
        if (password != null) {
            properties.setProperty("password", password);
        }
        return requireNonNull(org.postgresql.Driver.parseURL(url, properties));
    }

    /** Host, port and database, without credentials. */
    public String address() {
        return url.substring("jdbc:postgresql://".length()).replaceFirst("\\?.*", "");
    }

    public Connection connect() throws SQLException {
        Properties properties = properties();
        properties.putIfAbsent("loginTimeout", "10");
        properties.putIfAbsent("tcpKeepAlive", "true");
        properties.putIfAbsent("ApplicationName", "tidemark");
        // Not through DriverManager, which cannot see a driver in a job's own class loader.
        return new org.postgresql.Driver().connect("jdbc:postgresql://" + address(), properties);
    }

    /** Runs checks before the job starts, and turns any failure into a refusal. */
    public void preflight(ThrowingConsumer<Connection, SQLException> checks) {
        try (Connection connection = connect()) {
            checks.accept(connection);
        } catch (SQLException e) {
            String state = String.valueOf(e.getSQLState());
            String cause =
                    Causes.describe(e)
                            .replaceFirst("^(FATAL|ERROR): ", "")
                            .replaceFirst("\\.( Check that.*)?$", "");
            if (state.startsWith("28") || state.equals("08004")) {
                throw refusal(
                        "PostgreSQL at "
                                + address()
                                + " refused the login: "
                                + cause
                                + ". Check 'username' and 'password'.");
            }
            throw refusal(
                    "cannot use PostgreSQL at "
                            + address()
                            + ": "
                            + cause
                            + ". Check 'url', and that the server runs.");
        }
    }

    public Refusal refusal(String message) {
        return new Refusal(declaredAt + ": " + message);
    }

    @Override
    public String toString() {
        return address();
    }
}
