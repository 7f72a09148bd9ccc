package io.tidemark.common.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.Position;
import java.io.Serializable;
import java.net.URL;
import java.net.URLDecoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A database's URL and login, from a table's options. {@link #toString} and {@link #address} hold
 * no credentials.
 *
 * @param declaredAt where the script names it, for messages
 */
public record Database(
        String url, @Nullable String username, @Nullable String password, Position declaredAt)
        implements Serializable {
    public static final ConfigOption<String> URL =
            ConfigOptions.key("url")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "`jdbc:postgresql://`, `jdbc:mysql://` or `jdbc:clickhouse://`,"
                                    + " followed by `host:port/database`. Required.");
    public static final ConfigOption<String> USERNAME =
            ConfigOptions.key("username")
                    .stringType()
                    .noDefaultValue()
                    .withDescription("The database user. A `user` in the URL wins.");
    public static final ConfigOption<String> PASSWORD =
            ConfigOptions.key("password")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "The user's password. A `password` in the URL wins. Write it as a"
                                    + " [variable](scripts.md#variables), since `submit` refuses a"
                                    + " literal one.");

    /**
     * MySQL's answer to an unknown user can be this error, because it picks a login plugin for it
     * at random.
     */
    private static final int PLUGIN_NOT_LOADED = 1524;

    private static final Pattern FORM =
            Pattern.compile(
                    "jdbc:\\w+://(?<address>(?<hosts>[^/?@\\s]+)/(?<name>[^/?]+))(\\?(?<query>.*))?");
    private static final Pattern HOST_AND_PORT =
            Pattern.compile("(?<host>\\[[^]]+]|[^:,\\[]+)(:(?<port>\\d{1,5}))?");

    private static final Pattern ESCAPED_QUOTE = Pattern.compile("\\\\([\"`]|$)");

    /** The one database of a table's {@code url}. */
    public static Database of(DeclaredTable table, DatabaseProduct... supported) {
        return of(table.require(URL), table, supported);
    }

    /**
     * The databases of a {@code url} that may list several, separated by commas, semicolons or
     * spaces.
     */
    public static List<Database> allOf(DeclaredTable table, DatabaseProduct... supported) {
        return Stream.of(table.require(URL).strip().split("[,;\\s]+(?=jdbc:)", -1))
                .map(url -> of(url, table, supported))
                .toList();
    }

    private static Database of(String url, DeclaredTable table, DatabaseProduct... supported) {
        Database database =
                new Database(
                        url,
                        table.find(USERNAME).orElse(null),
                        table.find(PASSWORD).orElse(null),
                        table.positionOf(URL));
        if (!database.isOneOf(supported)) {
            String forms =
                    Stream.of(supported)
                            .map(product -> product.scheme() + "host:port/database")
                            .collect(joining(" or "));
            throw table.error(
                    URL.key(),
                    "'url' must have the form %s. This connector supports no other database."
                            .formatted(forms));
        }
        return database;
    }

    /** Whether the URL has the right form, and is for one of these products. */
    public boolean isOneOf(DatabaseProduct... supported) {
        return Stream.of(supported).anyMatch(product -> url.startsWith(product.scheme()))
                && isWellFormed();
    }

    private boolean isWellFormed() {
        try {
            return FORM.matcher(url).matches()
                    && port() <= 0xffff
                    && !name().isEmpty()
                    && properties() != null;
        } catch (IllegalArgumentException badPortOrEscape) {
            return false;
        }
    }

    public DatabaseProduct product() {
        return Stream.of(DatabaseProduct.values())
                .filter(product -> url.startsWith(product.scheme()))
                .findFirst()
                .orElseThrow();
    }

    /** The login, with the driver's properties from the URL on top. */
    public Properties properties() {
        Properties properties = new Properties();
        if (username != null) {
            properties.setProperty("user", username);
        }
        if (password != null) {
            properties.setProperty("password", password);
        }
        for (String pair : requireNonNullElse(parts().group("query"), "").split("&", -1)) {
            String[] nameAndValue = (pair.contains("=") ? pair : pair + "=").split("=", 2);
            if (!pair.isEmpty()) {
                properties.setProperty(nameAndValue[0], URLDecoder.decode(nameAndValue[1], UTF_8));
            }
        }
        return properties;
    }

    /** Host, port and database, without credentials. */
    public String address() {
        return parts().group("address");
    }

    /** As in "PostgreSQL at localhost:5432/shop". */
    public String title() {
        return product() + " at " + address();
    }

    /** The same database on each of the hosts that the URL lists. */
    public List<Database> onEachHost() {
        Matcher parts = parts();
        return Stream.of(parts.group("hosts").split(",", -1))
                .map(
                        host ->
                                new Database(
                                        url.substring(0, parts.start("hosts"))
                                                + host
                                                + url.substring(parts.end("hosts")),
                                        username,
                                        password,
                                        declaredAt))
                .toList();
    }

    /** The first host, if the URL lists several. */
    public String host() {
        return firstServer().group("host");
    }

    public int port() {
        String port = firstServer().group("port");
        return port == null ? product().defaultPort() : Integer.parseInt(port);
    }

    /** The database's name on its server. */
    public String name() {
        return URLDecoder.decode(parts().group("name"), UTF_8);
    }

    private Matcher parts() {
        return whole(FORM, url);
    }

    private Matcher firstServer() {
        return whole(HOST_AND_PORT, parts().group("hosts").split(",", -1)[0]);
    }

    private static Matcher whole(Pattern form, String text) {
        Matcher parts = form.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("The URL is malformed.");
        }
        return parts;
    }

    public Connection connect() throws SQLException {
        return connect(Map.of());
    }

    /** Connects with driver properties that the caller depends on, whatever the URL says. */
    public Connection connect(Map<String, String> demanded) throws SQLException {
        Properties properties = properties();
        properties.putAll(demanded);
        return product().connect(address(), properties);
    }

    /**
     * Refuses a name whose closing quote MySQL's driver would take as escaped, and so miss the
     * statement's parameters.
     */
    public void requireQuotable(String identifier) {
        if (product() == DatabaseProduct.MYSQL && ESCAPED_QUOTE.matcher(identifier).find()) {
            throw refusal(
                    "the name "
                            + identifier
                            + " has a backslash at its end or before a quote, which MySQL's driver"
                            + " misreads. Rename it.");
        }
    }

    /**
     * Runs checks on a new connection. An {@link SQLException} becomes an error that stops the job
     * from starting.
     */
    public void preflight(ThrowingConsumer<Connection, SQLException> checks) {
        try (Connection connection = connect()) {
            checks.accept(connection);
        } catch (SQLException e) {
            throw refusal(e);
        }
    }

    private boolean isRefusedLogin(SQLException failure) {
        String state = String.valueOf(failure.getSQLState());
        return state.startsWith("28")
                || state.equals("08004")
                || (product() == DatabaseProduct.MYSQL
                        && failure.getErrorCode() == PLUGIN_NOT_LOADED);
    }

    /** Turns a driver's exception into an error that says what to check. */
    public NonRecoverableException refusal(SQLException failure) {
        Optional<SSLHandshakeException> tls = Causes.find(failure, SSLHandshakeException.class);
        String server = title();
        if (tls.isPresent()) {
            return refusal(
                    "cannot use %s: the TLS handshake failed: %s. Check the mode and the certificates that 'url' names."
                            .formatted(
                                    server, Causes.describe(tls.get()).replaceFirst("\\.$", "")));
        }
        String cause =
                Causes.describe(failure)
                        .replaceFirst("^(FATAL|ERROR): ", "")
                        .replaceFirst("(\\. Check that| The last packet).*", "")
                        .replaceFirst("\\.$", "");
        if (cause.equals("unsupported startup parameter: extra_float_digits")) {
            return refusal(
                    "cannot use %s: %s. Add ignore_startup_parameters = extra_float_digits to PgBouncer's settings, or let 'url' name the server itself."
                            .formatted(server, cause));
        }
        if (isRefusedLogin(failure)) {
            return refusal(
                    server + " refused the login: " + cause + ". Check 'username' and 'password'.");
        }
        return refusal(
                "cannot use " + server + ": " + cause + ". Check 'url', and that the server runs.");
    }

    public NonRecoverableException refusal(String message) {
        return new NonRecoverableException(declaredAt + ": " + message);
    }

    @Override
    public String toString() {
        return address();
    }

    /** What a refusal says, without its place in the script. */
    public String causeOf(NonRecoverableException refusal) {
        return Causes.describe(refusal).replace(declaredAt + ": ", "");
    }
}
