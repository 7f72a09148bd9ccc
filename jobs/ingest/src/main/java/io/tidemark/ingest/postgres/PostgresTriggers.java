package io.tidemark.ingest.postgres;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.Triggers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.TimestampType;

/** One trigger and its function, both named as the log table is. */
record PostgresTriggers(CaptureDialect dialect) implements Triggers {
    /**
     * If the key or the log has been renamed, retyped or dropped, the inner block fails, and the
     * write still succeeds. That block writes nothing, so it takes no subtransaction id.
     */
    private static final String BODY =
            """
            DECLARE old_key record; new_key record; BEGIN \
            BEGIN old_key := ROW(NULL, NULL, %3$s)::%1$s; new_key := ROW(NULL, NULL, %4$s)::%1$s; \
            EXCEPTION WHEN OTHERS THEN \
            IF to_regclass(%7$s) IS NOT NULL THEN INSERT INTO %1$s DEFAULT VALUES; END IF; RETURN NULL; END; \
            IF TG_OP = 'DELETE' OR (TG_OP = 'UPDATE' AND old_key::text <> new_key::text) THEN \
            INSERT INTO %1$s (%2$s) VALUES (%5$s); END IF; \
            IF TG_OP <> 'DELETE' THEN INSERT INTO %1$s (%2$s) VALUES (%6$s); END IF; \
            RETURN NULL; END\
            """;

    /** Databases still hold this one, which writes the same entries. */
    private static final String UNGUARDED_BODY =
            """
            BEGIN \
            IF TG_OP = 'DELETE' OR (TG_OP = 'UPDATE' AND ROW(%3$s)::text <> ROW(%4$s)::text) THEN \
            INSERT INTO %1$s (%2$s) VALUES (%3$s); END IF; \
            IF TG_OP <> 'DELETE' THEN INSERT INTO %1$s (%2$s) VALUES (%4$s); END IF; \
            RETURN NULL; END\
            """;

    /** Takes the names of the log's columns, and the log. */
    private static final String LOG_ALTERATION =
            """
            SELECT CASE
              WHEN relpersistence <> 'p' THEN 'the log is unlogged, so a crash empties it'
              WHEN relforcerowsecurity THEN 'row-level security is forced on the log'
              WHEN ?::text[] <> ARRAY(
                SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
                OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND CASE attname
                  WHEN 'tidemark_id' THEN atttypid <> 'bigint'::regtype
                  WHEN 'tidemark_time' THEN atttypid <> 'timestamp'::regtype OR NOT atthasdef
                  ELSE attnotnull OR atthasdef OR atttypmod <> -1 END)
                THEN 'the log has other columns, types or defaults'
              WHEN NOT EXISTS (SELECT FROM pg_sequence WHERE seqcache = 1 AND seqincrement > 0 AND NOT seqcycle
                AND seqrelid = to_regclass(pg_get_serial_sequence(c.oid::regclass::text, 'tidemark_id')))
                THEN 'the log does not draw its ids one by one, in rising order'
              WHEN EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype IN ('c', 'f', 'x'))
                OR EXISTS (SELECT FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attname = 'tidemark_id'
                  WHERE indrelid = c.oid AND indisunique AND attnum <> ALL (indkey))
                THEN 'a constraint on the log can fail a write'
              WHEN EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid) OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & 2 > 0)
                THEN 'a rule or a BEFORE trigger on the log can change its entries'
              ELSE '' END
            FROM pg_class c WHERE oid = to_regclass(?)
            """;

    /** The type 29 is AFTER INSERT OR UPDATE OR DELETE, FOR EACH ROW. */
    private static final String TRIGGER_ALTERATION =
            """
            SELECT CASE
              WHEN tgtype <> 29 OR tgqual IS NOT NULL OR tgattr::text <> ''
                THEN 'the trigger does not fire after every insert, update and delete of a row'
              WHEN NOT prosecdef OR regexp_replace(prosrc, '\\s', '', 'g') NOT IN (SELECT regexp_replace(unnest(?::text[]), '\\s', '', 'g'))
                THEN 'the trigger''s function has been edited'
              WHEN NOT has_table_privilege(proowner, to_regclass(?), 'INSERT') OR NOT has_schema_privilege(proowner, pronamespace, 'USAGE')
                THEN 'the owner of the trigger''s function may not insert into the log'
              WHEN tgenabled = 'A' AND EXISTS (SELECT FROM pg_trigger part WHERE part.tgname = t.tgname AND part.tgenabled <> 'A'
                AND part.tgrelid IN (SELECT relid FROM pg_partition_tree(t.tgrelid)))
                THEN 'the trigger has been disabled on a partition'
              ELSE '' END
            FROM pg_trigger t JOIN pg_proc f ON f.oid = tgfoid WHERE tgrelid = to_regclass(?) AND tgname = ?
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
                        .formatted(logTable, literal(body(BODY, table, log))),
                "REVOKE ALL ON FUNCTION " + logTable + "() FROM PUBLIC",
                "DROP TRIGGER IF EXISTS " + trigger + " ON " + captured,
                "CREATE TRIGGER %s AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION %s()"
                        .formatted(trigger, captured, logTable),
                // Also for the rows that logical replication or a bulk loader brings.
                "ALTER TABLE " + captured + " ENABLE ALWAYS TRIGGER " + trigger,
                "INSERT INTO " + logTable + " DEFAULT VALUES");
    }

    private String body(String form, SourceTable table, TableRef log) {
        return form.formatted(
                dialect.sql(log),
                dialect.list(table.key()),
                key(table, "OLD"),
                key(table, "NEW"),
                key(table, "old_key"),
                key(table, "new_key"),
                literal(dialect.sql(log)));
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
    public Optional<String> alteration(Connection connection, SourceTable table, TableRef log)
            throws SQLException {
        String[] columns =
                Stream.concat(Stream.of(ID, TIME), SourceTable.names(table.key()).stream())
                        .toArray(String[]::new);
        Optional<String> ofLog = finding(connection, LOG_ALTERATION, columns, dialect.sql(log));
        return ofLog.isPresent()
                ? ofLog
                : finding(
                        connection,
                        TRIGGER_ALTERATION,
                        new String[] {body(BODY, table, log), body(UNGUARDED_BODY, table, log)},
                        dialect.sql(log),
                        dialect.sql(table.ref()),
                        log.name());
    }

    private static Optional<String> finding(Connection connection, String query, Object... values)
            throws SQLException {
        return Sql.first(connection, query, row -> row.getString(1), values)
                .filter(finding -> !finding.isEmpty());
    }

    @Override
    public String version(Connection connection, TableRef log) throws SQLException {
        return Sql.text(
                        connection,
                        "SELECT md5(coalesce(string_agg(concat(t.xmin, ' ', f.xmin), ',' ORDER BY"
                                + " t.oid), '')) FROM pg_trigger t JOIN pg_proc f ON f.oid = tgfoid"
                                + " WHERE tgname = ?",
                        log.name())
                .orElseThrow();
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
