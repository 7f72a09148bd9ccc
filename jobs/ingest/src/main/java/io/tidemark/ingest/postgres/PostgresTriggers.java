package io.tidemark.ingest.postgres;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.Dialect;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.Triggers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.TimestampType;

/** One trigger and its function, both named as the log table is. */
record PostgresTriggers(Dialect dialect) implements Triggers {
    private static final String BODY =
            """
            BEGIN \
            IF TG_OP = 'DELETE' OR (TG_OP = 'UPDATE' AND ROW(%3$s)::text <> ROW(%4$s)::text) THEN \
            INSERT INTO %1$s (%2$s) VALUES (%3$s); END IF; \
            IF TG_OP <> 'DELETE' THEN INSERT INTO %1$s (%2$s) VALUES (%4$s); END IF; \
            RETURN NULL; END\
            """;

    @Override
    public SourceColumn id() {
        return new SourceColumn(
                ID, "bigint", new BigIntType(), false, name -> name, "CAST(? AS bigint)", "bigint");
    }

    @Override
    public SourceColumn time() {
        return new SourceColumn(
                TIME, "timestamp", new TimestampType(3), false, name -> name, "?", "timestamp");
    }

    @Override
    public List<String> install(SourceTable table, TableRef log) {
        String logTable = dialect.sql(log);
        String captured = dialect.sql(table.ref());
        String trigger = dialect.quote(log.name());
        String body =
                BODY.formatted(
                        logTable, dialect.list(table.key()), key(table, "OLD"), key(table, "NEW"));
        return List.of(
                "CREATE TABLE IF NOT EXISTS %s (%s bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, %s timestamp(3) DEFAULT (clock_timestamp() AT TIME ZONE 'UTC'), %s)"
                        .formatted(
                                logTable,
                                ID,
                                TIME,
                                table.key().stream()
                                        .map(
                                                column ->
                                                        dialect.quote(column.name())
                                                                + " "
                                                                + column.copyType())
                                        .collect(joining(", "))),
                "COMMENT ON TABLE " + logTable + " IS " + literal(COMMENT),
                // It runs as its owner, so that the table's writers need no grant on the log.
                "CREATE OR REPLACE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS %s"
                        .formatted(logTable, literal(body)),
                "REVOKE ALL ON FUNCTION " + logTable + "() FROM PUBLIC",
                "DROP TRIGGER IF EXISTS " + trigger + " ON " + captured,
                "CREATE TRIGGER %s AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION %s()"
                        .formatted(trigger, captured, logTable),
                // Also for the rows that logical replication or a bulk loader brings.
                "ALTER TABLE " + captured + " ENABLE ALWAYS TRIGGER " + trigger,
                "INSERT INTO " + logTable + " DEFAULT VALUES");
    }

    private String key(SourceTable table, String row) {
        return table.key().stream()
                .map(column -> row + "." + dialect.quote(column.name()))
                .collect(joining(", "));
    }

    private static String literal(String text) {
        return (text.contains("\\") ? "E'" : "'")
                + text.replace("\\", "\\\\").replace("'", "''")
                + "'";
    }

    @Override
    public List<String> remove(TableRef log) {
        return List.of(
                "DROP FUNCTION IF EXISTS " + dialect.sql(log) + "() CASCADE",
                "DROP TABLE IF EXISTS " + dialect.sql(log));
    }

    @Override
    public boolean mayInstall(Connection connection, TableRef table) throws SQLException {
        return Sql.holds(
                connection,
                "SELECT pg_has_role(relowner, 'usage') AND has_schema_privilege(relnamespace,"
                        + " 'CREATE') AND NOT pg_is_in_recovery() FROM pg_class WHERE oid ="
                        + " to_regclass(?)",
                dialect.sql(table));
    }

    /** A trigger that was disabled for a while, as by a restore, is no longer enabled ALWAYS. */
    @Override
    public boolean areInPlace(Connection connection, TableRef table, TableRef log)
            throws SQLException {
        return Sql.holds(
                connection,
                "SELECT tgenabled = 'A' FROM pg_trigger WHERE tgrelid = to_regclass(?) AND"
                        + " tgname = ?",
                dialect.sql(table),
                log.name());
    }

    @Override
    public Optional<String> comment(Connection connection, TableRef log) throws SQLException {
        return Sql.first(
                connection,
                "SELECT coalesce(obj_description(oid, 'pg_class'), '') FROM pg_class WHERE oid ="
                        + " to_regclass(?)",
                row -> row.getString(1),
                dialect.sql(log));
    }
}
