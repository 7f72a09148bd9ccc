package io.tidemark.ingest.wal;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.mirror.Survey;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.wal.PublishableTables.Finding;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The publication of a job's tables in one database, which is named as their slot is. An
 * administrator may own it.
 */
public record Publication(CaptureSpec capture, Connection connection) {
    /** Without this, PostgreSQL 18 fails the updates of a table with a stored generated column. */
    private static final String GENERATED_COLUMNS = "publish_generated_columns = stored";

    /** {@code leftOut} lists kinds of change, and {@code ours} says that the user may alter it. */
    private record Settings(
            String leftOut, boolean viaRoot, boolean lacksGeneratedColumns, boolean ours) {}

    static boolean takesGeneratedColumns(Connection connection) throws SQLException {
        return connection.getMetaData().getDatabaseMajorVersion() >= 18;
    }

    /** Its oid, if it exists. */
    public Optional<String> id() throws SQLException {
        return Sql.text(
                connection, "SELECT oid FROM pg_publication WHERE pubname = ?", capture.logName());
    }

    /**
     * For each table, a text that changes when this is altered, or the table's entry is, also if
     * that has been undone.
     */
    public Map<TableRef, String> versions(List<TableRef> tables) throws SQLException {
        return publishable()
                .find(
                        tables,
                        "SELECT concat(p.oid, ' ', p.xmin, ' ', r.oid) FROM pg_publication p LEFT JOIN pg_publication_rel r ON prpubid = p.oid AND prrelid = root WHERE pubname = '%s'"
                                .formatted(capture.logName()))
                .stream()
                .collect(toMap(Finding::table, Finding::part));
    }

    /**
     * Where the user may, takes out each table whose writes PostgreSQL fails while it is published.
     */
    public void protectWrites() throws SQLException {
        Optional<Settings> settings = settings().filter(Settings::ours);
        if (settings.isPresent()) {
            if (settings.get().lacksGeneratedColumns()) {
                Sql.execute(connection, set(GENERATED_COLUMNS));
            }
            drop(publishable().failingWrites(listed()));
        }
    }

    /**
     * Where the user may, takes out the tables that were renamed, or that the script no longer
     * reads.
     */
    public void dropAllBut(List<CaptureSpec> captures) throws SQLException {
        if (settings().filter(Settings::ours).isPresent()) {
            List<TableRef> others = new ArrayList<>(listed());
            for (CaptureSpec wanted : captures) {
                // In any schema, since each login has its own search path.
                others.removeIf(
                        table ->
                                wanted.tables().isPattern()
                                        ? wanted.tables().matcher(table.namespace()).test(table)
                                        : Set.of(table.name(), table.toString())
                                                .contains(wanted.tables().text()));
            }
            drop(others);
        }
    }

    private void drop(List<TableRef> tables) throws SQLException {
        if (!tables.isEmpty()) {
            Sql.execute(connection, alter("DROP", tables));
            capture.log("took " + tables + " out of the publication " + capture.logName());
        }
    }

    private List<TableRef> listed() throws SQLException {
        return Sql.list(
                connection,
                "SELECT nspname, relname FROM pg_publication p JOIN pg_publication_rel r ON prpubid"
                    + " = p.oid JOIN pg_class c ON c.oid = prrelid JOIN pg_namespace n ON n.oid ="
                    + " relnamespace WHERE pubname = ?",
                row -> new TableRef(row.getString(1), row.getString(2)),
                capture.logName());
    }

    /** Refuses if it exists, and would keep a change of these tables from us or fail it. */
    void check(List<TableRef> tables) throws SQLException {
        Settings settings = settings().orElse(null);
        if (settings == null) {
            return;
        }
        PublishableTables publishable = publishable();
        String subject = "the publication " + capture.logName();
        if (!settings.leftOut().isEmpty()) {
            throw publishable.gap(
                    subject + " leaves out " + settings.leftOut(),
                    List.of(set("publish = 'insert, update, delete, truncate'")));
        }
        for (Finding narrowed :
                publishable.find(
                        tables,
                        entry(
                                "coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') IS"
                                        + " NOT NULL"))) {
            List<TableRef> table = List.of(narrowed.table());
            throw publishable.gap(
                    subject + " has a row filter or a column list for " + narrowed.table(),
                    List.of(alter("DROP", table), alter("ADD", table)));
        }
        for (Finding partitioned :
                publishable.find(
                        settings.viaRoot() ? List.of() : tables,
                        "SELECT relname FROM pg_class WHERE oid = root AND relkind = 'p'")) {
            throw publishable.gap(
                    "%s gives the changes of %s under its partitions' names"
                            .formatted(subject, partitioned.table()),
                    List.of(set("publish_via_partition_root = true")));
        }
        for (Finding generated :
                publishable.find(
                        settings.lacksGeneratedColumns() && !settings.ours() ? tables : List.of(),
                        "SELECT attname FROM pg_attribute WHERE attrelid = root AND attgenerated ="
                                + " 's' AND NOT attisdropped")) {
            throw capture.refusal(
                    "%s leaves out generated columns, so PostgreSQL fails the updates and deletes of %s. As its owner, run %s;"
                            .formatted(subject, generated.table(), set(GENERATED_COLUMNS)));
        }
    }

    /** The statements, if any, that it takes to publish the tables. */
    public List<String> publishing(List<TableRef> tables) throws SQLException {
        Settings settings = settings().orElse(null);
        if (settings == null) {
            return List.of(
                    "CREATE PUBLICATION %s FOR TABLE %s WITH (publish_via_partition_root = true%s)"
                            .formatted(
                                    name(),
                                    list(tables),
                                    takesGeneratedColumns(connection)
                                            ? ", " + GENERATED_COLUMNS
                                            : ""));
        }
        List<TableRef> missing = unpublished(tables);
        if (missing.isEmpty()) {
            return List.of();
        }
        return settings.lacksGeneratedColumns()
                ? List.of(set(GENERATED_COLUMNS), alter("ADD", missing))
                : List.of(alter("ADD", missing));
    }

    /** As {@link #publishing} for the tables of several captures, after their replica identity. */
    public List<String> installation(List<CaptureSpec> captures) throws SQLException {
        Set<TableRef> all = new LinkedHashSet<>();
        Set<String> statements = new LinkedHashSet<>();
        for (CaptureSpec each : captures) {
            Publication own = new Publication(each, connection);
            if (each.mirror() != null) {
                // As the job does, this passes over the tables that cannot be published.
                Survey.ofAll(each, connection, some -> own.prepare(some, statements, all));
            } else {
                own.prepare(new TableChecks(each, connection).checkAll(), statements, all);
            }
        }
        if (!all.isEmpty()) {
            statements.addAll(publishing(List.copyOf(all)));
        }
        return List.copyOf(statements);
    }

    private void prepare(List<SourceTable> found, Set<String> statements, Set<TableRef> all)
            throws SQLException {
        List<TableRef> tables = found.stream().map(SourceTable::ref).toList();
        publishable().check(tables);
        check(tables);
        statements.addAll(
                publishable().loggingRows(found).values().stream().flatMap(List::stream).toList());
        all.addAll(tables);
    }

    public static String removal(String name) {
        return "DROP PUBLICATION IF EXISTS " + Sql.quote(name);
    }

    /** Columns that older servers lack are read through JSON. */
    private Optional<Settings> settings() throws SQLException {
        return Sql.first(
                connection,
                """
                SELECT concat_ws(', ', CASE WHEN NOT pubinsert THEN 'inserts' END, CASE WHEN NOT pubupdate THEN 'updates' END,
                    CASE WHEN NOT pubdelete THEN 'deletes' END, CASE WHEN NOT pubtruncate THEN 'truncates' END),
                  pubviaroot, to_jsonb(p) ->> 'pubgencols' = 'n', pg_has_role(pubowner, 'usage') AND NOT pg_is_in_recovery()
                FROM pg_publication p WHERE pubname = ?
                """,
                row ->
                        new Settings(
                                row.getString(1),
                                row.getBoolean(2),
                                row.getBoolean(3),
                                row.getBoolean(4)),
                capture.logName());
    }

    /** Finds a table's own entry {@code r}. The name holds only letters, digits and underscores. */
    private String entry(String condition) {
        return "SELECT pubname FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid WHERE prrelid = root AND pubname = '%s' AND %s"
                .formatted(capture.logName(), condition);
    }

    List<TableRef> unpublished(List<TableRef> tables) throws SQLException {
        Set<TableRef> published =
                Set.copyOf(
                        Sql.list(
                                connection,
                                "SELECT schemaname, tablename FROM pg_publication_tables WHERE"
                                        + " pubname = ?",
                                row -> new TableRef(row.getString(1), row.getString(2)),
                                capture.logName()));
        return tables.stream().filter(table -> !published.contains(table)).toList();
    }

    private PublishableTables publishable() {
        return new PublishableTables(capture, connection);
    }

    private String set(String option) {
        return "ALTER PUBLICATION " + name() + " SET (" + option + ")";
    }

    private String alter(String verb, List<TableRef> tables) {
        return "ALTER PUBLICATION " + name() + " " + verb + " TABLE " + list(tables);
    }

    private String list(List<TableRef> tables) {
        return tables.stream().map(capture.dialect()::sql).collect(joining(", "));
    }

    private String name() {
        return Sql.quote(capture.logName());
    }
}
