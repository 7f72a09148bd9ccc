package io.tidemark.sandbox;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;

/**
 * Makes the login {@code postgres}, which needs no password, an ordinary user: a superuser could
 * run programs as the server's owner. It owns its database and may read the log.
 *
 * <p>PostgreSQL's first role must stay a superuser. So that role is renamed to {@code admin}, whose
 * password is in a file that only the owner reads, and a new role gets its name and its objects.
 * Each step can be repeated after a crash.
 */
final class RestrictedLogin {
    private static final String HEIR = "postgres_heir";

    /** The statements that hand over what the first role has made in one database. */
    private static final String HAND_OVER =
            """
            SELECT format('ALTER %s %s OWNER TO postgres_heir', replace(replace(o.type, 'composite ', ''), 'aggregate', 'routine'), o.identity)
            FROM (SELECT tableoid, oid, relowner FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'S')
              UNION ALL SELECT tableoid, oid, proowner FROM pg_proc
              UNION ALL SELECT tableoid, oid, typowner FROM pg_type
              UNION ALL SELECT tableoid, oid, nspowner FROM pg_namespace
              UNION ALL SELECT tableoid, oid, pubowner FROM pg_publication WHERE NOT puballtables
                AND oid NOT IN (SELECT pnpubid FROM pg_publication_namespace)
              UNION ALL SELECT tableoid, oid, datdba FROM pg_database WHERE datname = current_database()
              ) AS owned (catalog, id, owner), pg_identify_object(catalog, id, 0) o
            WHERE owner = 10 AND (id >= 16384 OR o.identity = 'postgres')
              AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = catalog AND objid = id
                AND (deptype IN ('e', 'i') AND refobjid <> id OR deptype = 'a' AND o.type = 'sequence'))\
            """;

    private final Path folder;
    private final Path passwordFile;
    private final String password;

    /** For the server whose data is, or will be, in this folder. */
    RestrictedLogin(Path folder) throws IOException {
        this.folder = folder;
        this.passwordFile =
                folder.toAbsolutePath().resolveSibling(folder.getFileName() + ".password");
        if (!Files.exists(passwordFile)) {
            Path draft =
                    Files.createTempFile(
                            Files.createDirectories(passwordFile.getParent()), "password", null);
            Files.move(Files.writeString(draft, UUID.randomUUID().toString()), passwordFile);
        }
        this.password = Files.readString(passwordFile);
    }

    Path passwordFile() {
        return passwordFile;
    }

    String password() {
        return password;
    }

    /** The server must be running. {@code urls} gives the JDBC URL of a database. */
    void apply(UnaryOperator<String> urls) throws IOException, SQLException {
        try (Connection server =
                DriverManager.getConnection(urls.apply("postgres"), "postgres", password)) {
            if (column(server, "SHOW is_superuser").contains("on")) {
                demote(server, urls);
            }
        }
        Path access = folder.resolve("pg_hba.conf");
        String rules =
                "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n";
        if (!Files.readString(access).contains(rules)) {
            try (Connection admin =
                    DriverManager.getConnection(urls.apply("postgres"), "admin", password)) {
                List<String> loaded = column(admin, "SELECT pg_conf_load_time()");
                Files.writeString(access, rules);
                execute(admin, "SELECT pg_reload_conf()");
                // Once this session has heard of the reload, each new one meets the new rules.
                while (column(admin, "SELECT pg_conf_load_time()").equals(loaded)) {
                    execute(admin, "SELECT pg_sleep(0.01)");
                }
            }
        }
    }

    private void demote(Connection server, UnaryOperator<String> urls) throws SQLException {
        if (column(server, "SELECT 1 FROM pg_roles WHERE rolname = '" + HEIR + "'").isEmpty()) {
            execute(server, "CREATE ROLE " + HEIR + " LOGIN REPLICATION");
        }
        String databases =
                "SELECT datname FROM pg_database WHERE NOT datistemplate AND datallowconn";
        for (String name : column(server, databases)) {
            String url = urls.apply(URLEncoder.encode(name, StandardCharsets.UTF_8));
            try (Connection database = DriverManager.getConnection(url, "postgres", password)) {
                for (String statement : column(database, HAND_OVER)) {
                    execute(database, statement);
                }
            }
        }
        // One transaction. A session cannot rename its own user, so it borrows the heir's name.
        execute(
                server,
                """
                ALTER ROLE postgres_heir SUPERUSER; SET SESSION AUTHORIZATION postgres_heir;
                ALTER ROLE postgres RENAME TO admin; SET SESSION AUTHORIZATION admin;
                ALTER ROLE postgres_heir RENAME TO postgres;
                ALTER ROLE postgres NOSUPERUSER PASSWORD '%1$s'; ALTER ROLE admin PASSWORD '%1$s'\
                """
                        .formatted(password));
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static List<String> column(Connection connection, String query) throws SQLException {
        List<String> values = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                values.add(rows.getString(1));
            }
        }
        return values;
    }
}
