package io.tidemark.ingest.mysql;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureDialect;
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

/** Four triggers, each of which writes at most one entry. */
record MySqlTriggers(CaptureDialect dialect) implements Triggers {
    private static final List<String> SUFFIXES = List.of("_i", "_u", "_k", "_d");
    private static final int NO_SUCH_TRIGGER = 1360;

    /**
     * Takes the log and the statement. If the key has been renamed, retyped or dropped, the entry
     * has no key. If the log is gone or closed to the definer, there is none. Either way the write
     * succeeds.
     */
    private static final String GUARD =
            "BEGIN DECLARE EXIT HANDLER FOR 1142, 1146 BEGIN END; BEGIN DECLARE EXIT HANDLER FOR"
                + " 1054, 1264, 1265, 1292, 1366, 1406 INSERT INTO %s () VALUES (); %s; END; END";

    /** Takes the number of columns that the log should have, and thrice its database and name. */
    private static final String LOG_ALTERATION =
            """
            SELECT CASE
              WHEN engine <> 'InnoDB' THEN 'the log is no InnoDB table'
              WHEN (SELECT count(*) <> ? OR NOT min(CASE column_name
                  WHEN 'tidemark_id' THEN data_type = 'bigint' AND extra LIKE '%auto_increment%'
                  WHEN 'tidemark_time' THEN data_type = 'datetime' AND column_default IS NOT NULL
                  ELSE is_nullable = 'YES' AND column_default IS NULL END)
                FROM information_schema.columns WHERE table_schema = ? AND table_name = ?)
                THEN 'the log has other columns, types or defaults'
              WHEN EXISTS (SELECT 1 FROM information_schema.table_constraints WHERE table_schema = ? AND table_name = ? AND constraint_type <> 'PRIMARY KEY')
                THEN 'a constraint on the log can fail a write'
              ELSE '' END
            FROM information_schema.tables WHERE table_schema = ? AND table_name = ?
            """;

    private record Trigger(String suffix, String event, String body) {}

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
        for (Trigger trigger : triggers(table, log)) {
            statements.add(
                    "CREATE TRIGGER %s AFTER %s ON %s FOR EACH ROW %s"
                            .formatted(
                                    name(log, trigger.suffix()),
                                    trigger.event(),
                                    dialect.sql(table.ref()),
                                    GUARD.formatted(logTable, trigger.body())));
        }
        statements.add("INSERT INTO " + logTable + " () VALUES ()");
        return statements;
    }

    private List<Trigger> triggers(SourceTable table, TableRef log) {
        String insert = "INSERT INTO " + dialect.sql(log) + " (" + dialect.list(table.key()) + ") ";
        String newKey = insert + "VALUES (" + key(table, "NEW.%s") + ")";
        // As bytes, since a change of letter case makes another key for us.
        String formerKey =
                "SELECT %s FROM DUAL WHERE (%s) <> (%s)"
                        .formatted(
                                key(table, "OLD.%s"),
                                key(table, "CAST(OLD.%s AS BINARY)"),
                                key(table, "CAST(NEW.%s AS BINARY)"));
        return List.of(
                new Trigger("_i", "INSERT", newKey),
                new Trigger("_u", "UPDATE", newKey),
                new Trigger("_k", "UPDATE", insert + formerKey),
                new Trigger("_d", "DELETE", insert + "VALUES (" + key(table, "OLD.%s") + ")"));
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

    /** MySQL shows a trigger's text only to a user with the TRIGGER privilege. */
    @Override
    public Optional<String> alteration(Connection connection, SourceTable table, TableRef log)
            throws SQLException {
        for (Trigger trigger : triggers(table, log)) {
            String name = log.name() + trigger.suffix();
            // Databases still hold triggers without the guard, which write the same entries.
            List<String> expected =
                    Stream.of(GUARD.formatted(dialect.sql(log), trigger.body()), trigger.body())
                            .map(body -> plain("AFTER" + trigger.event() + body))
                            .toList();
            if (Sql.first(
                            connection,
                            "SELECT concat(action_timing, event_manipulation, action_statement)"
                                + " FROM information_schema.triggers WHERE trigger_schema = ? AND"
                                + " trigger_name = ?",
                            row ->
                                    expected.stream()
                                            .noneMatch(plain(row.getString(1))::equalsIgnoreCase),
                            log.namespace(),
                            name)
                    .orElse(false)) {
                return Optional.of("the trigger " + name + " has been edited");
            }
        }
        return Sql.first(
                        connection,
                        LOG_ALTERATION,
                        row -> row.getString(1),
                        table.key().size() + 2,
                        log.namespace(),
                        log.name(),
                        log.namespace(),
                        log.name(),
                        log.namespace(),
                        log.name())
                .filter(finding -> !finding.isEmpty());
    }

    /** Without what a client or a formatter may change. */
    private static String plain(String sql) {
        return sql.replaceAll("[\\s`;]", "");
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
