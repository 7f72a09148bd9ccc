package io.tidemark.ingest.mysql;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.Dialect;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.Triggers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.TimestampType;

/** Four triggers of one statement each, so that no client needs a DELIMITER to install them. */
record MySqlTriggers(Dialect dialect) implements Triggers {
    private static final List<String> SUFFIXES = List.of("_i", "_u", "_k", "_d");
    private static final int NO_SUCH_TRIGGER = 1360;

    @Override
    public SourceColumn id() {
        return new SourceColumn(
                ID, "bigint", new BigIntType(), false, name -> name, "CAST(? AS SIGNED)", "bigint");
    }

    @Override
    public SourceColumn time() {
        return new SourceColumn(
                TIME,
                "timestamp",
                new TimestampType(3),
                false,
                name -> "CAST(" + name + " AS CHAR)",
                "?",
                "timestamp");
    }

    @Override
    public List<String> install(SourceTable table, TableRef log) {
        String logTable = dialect.sql(log);
        String insert = "INSERT INTO " + logTable + " (" + dialect.list(table.key()) + ") ";
        String newKey = insert + "VALUES (" + key(table, "NEW.%s") + ")";
        List<String> statements = new ArrayList<>();
        statements.add(
                "CREATE TABLE IF NOT EXISTS %s (%s BIGINT AUTO_INCREMENT PRIMARY KEY, %s DATETIME(3) DEFAULT (utc_timestamp(3)), %s) ENGINE = InnoDB COMMENT '%s'"
                        .formatted(
                                logTable,
                                ID,
                                TIME,
                                table.key().stream()
                                        .map(
                                                column ->
                                                        dialect.quote(column.name())
                                                                + " "
                                                                + column.copyType()
                                                                + " NULL")
                                        .collect(joining(", ")),
                                COMMENT));
        statements.addAll(dropTriggers(log));
        statements.add(trigger(table, log, "_i", "INSERT", newKey));
        statements.add(trigger(table, log, "_u", "UPDATE", newKey));
        // As bytes, since a change of letter case makes another key for us.
        statements.add(
                trigger(
                        table,
                        log,
                        "_k",
                        "UPDATE",
                        insert
                                + "SELECT %s FROM DUAL WHERE (%s) <> (%s)"
                                        .formatted(
                                                key(table, "OLD.%s"),
                                                key(table, "CAST(OLD.%s AS BINARY)"),
                                                key(table, "CAST(NEW.%s AS BINARY)"))));
        statements.add(
                trigger(
                        table,
                        log,
                        "_d",
                        "DELETE",
                        insert + "VALUES (" + key(table, "OLD.%s") + ")"));
        statements.add("INSERT INTO " + logTable + " () VALUES ()");
        return statements;
    }

    private String trigger(
            SourceTable table, TableRef log, String suffix, String event, String body) {
        return "CREATE TRIGGER %s AFTER %s ON %s FOR EACH ROW %s"
                .formatted(name(log, suffix), event, dialect.sql(table.ref()), body);
    }

    private String name(TableRef log, String suffix) {
        return dialect.sql(log.sibling(log.name() + suffix));
    }

    private String key(SourceTable table, String form) {
        return table.key().stream()
                .map(column -> form.replace("%s", dialect.quote(column.name())))
                .collect(joining(", "));
    }

    private List<String> dropTriggers(TableRef log) {
        return SUFFIXES.stream()
                .map(suffix -> "DROP TRIGGER IF EXISTS " + name(log, suffix))
                .toList();
    }

    @Override
    public List<String> remove(TableRef log) {
        return Stream.concat(
                        dropTriggers(log).stream(),
                        Stream.of("DROP TABLE IF EXISTS " + dialect.sql(log)))
                .toList();
    }

    /** Sees only what was granted to the user itself, for the server or the whole database. */
    @Override
    public boolean mayInstall(Connection connection, TableRef table) throws SQLException {
        return Sql.holds(
                connection,
                """
                SELECT count(DISTINCT CASE WHEN kind <> 'SUPER' THEN kind END) = 6 AND NOT @@read_only
                  AND (sum(kind = 'SUPER') > 0 OR NOT @@log_bin OR @@log_bin_trust_function_creators)
                FROM (SELECT grantee, privilege_type kind FROM information_schema.user_privileges
                  UNION SELECT grantee, privilege_type FROM information_schema.schema_privileges
                  WHERE ? LIKE table_schema) granted
                WHERE replace(grantee, '''', '') = current_user()
                  AND kind IN ('CREATE', 'DROP', 'TRIGGER', 'SELECT', 'INSERT', 'DELETE', 'SUPER')
                """,
                table.namespace());
    }

    /** A user who may not see a trigger is still told whether it exists. */
    @Override
    public boolean areInPlace(Connection connection, TableRef table, TableRef log)
            throws SQLException {
        for (String suffix : SUFFIXES) {
            try {
                Sql.execute(connection, "SHOW CREATE TRIGGER " + name(log, suffix));
            } catch (SQLException e) {
                if (e.getErrorCode() == NO_SUCH_TRIGGER) {
                    return false;
                } else if (!dialect.isDenied(e)) {
                    throw e;
                }
            }
        }
        // A renamed table takes its triggers along.
        return !Sql.holds(
                connection,
                "SELECT event_object_table <> ? FROM information_schema.triggers WHERE"
                        + " trigger_schema = ? AND trigger_name = ?",
                table.name(),
                log.namespace(),
                log.name() + SUFFIXES.get(0));
    }

    @Override
    public Optional<String> comment(Connection connection, TableRef log) throws SQLException {
        return Sql.first(
                connection,
                "SELECT table_comment FROM information_schema.tables WHERE table_schema = ? AND"
                        + " table_name = ?",
                row -> row.getString(1),
                log.namespace(),
                log.name());
    }
}
