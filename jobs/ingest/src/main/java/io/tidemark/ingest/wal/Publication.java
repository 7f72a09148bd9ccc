package io.tidemark.ingest.wal;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.wal.PublishableTables.Finding;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The publication of one capture, which is named as its slot is. An administrator may own it. */
public record Publication(CaptureSpec capture, Connection connection) {
    /** Without this, PostgreSQL 18 fails the updates of a table with a stored generated column. */
    private static final String GENERATED_COLUMNS = "publish_generated_columns = stored";

    /** {@code leftOut} lists kinds of change, and {@code ours} says that the user may alter it. */
    private record Settings(
            String leftOut, boolean viaRoot, boolean lacksGeneratedColumns, boolean ours) {}

    static boolean takesGeneratedColumns(Connection connection) throws SQLException {
        return connection.getMetaData().getDatabaseMajorVersion() >= 18;
    }

    /**
     * Returns the captured tables, or throws if one is not fully published, as a new shard is not.
     * It first repairs, where it may, a publication that makes PostgreSQL fail a table's writes.
     */
    public static List<TableRef> review(CaptureSpec capture) throws SQLException {
        try (Connection connection = capture.connect()) {
            List<TableRef> tables = new TableChecks(capture, connection).find();
            Publication publication = new Publication(capture, connection);
            publication.stopFailingWrites(tables);
            try {
                publication.publishable().check(tables);
            } catch (NonRecoverableException refusal) {
                // A virtual column may have come just now, and no review follows a refusal.
                publication.stopFailingWrites(tables);
                throw refusal;
            }
            publication.check(tables);
            publication.demandPublished(tables);
            publication.publishable().demandLoggedKeys(tables);
            return tables;
        }
    }

    private void stopFailingWrites(List<TableRef> tables) throws SQLException {
        Optional<Settings> settings = settings().filter(Settings::ours);
        if (settings.isEmpty()) {
            return;
        }
        if (settings.get().lacksGeneratedColumns()) {
            Sql.execute(connection, set(GENERATED_COLUMNS));
        }
        List<TableRef> virtual =
                publishable().virtualColumns(tables).stream()
                        .map(Finding::table)
                        .distinct()
                        .toList();
        for (Finding listed : publishable().find(virtual, entry("true"))) {
            Sql.execute(connection, alter("DROP", List.of(listed.table())));
        }
    }

    private void demandPublished(List<TableRef> tables) throws SQLException {
        for (TableRef table : unpublished(tables)) {
            if (!capture.tables().isPattern()) {
                throw capture.lostChanges(
                        "table %s has been replaced, or has left the publication %s"
                                .formatted(table, capture.name()));
            }
            throw capture.refusal(
                    "the new shard %s is not published. Run %s; and resume."
                            .formatted(table, String.join("; ", adopting(table))));
        }
    }

    /** Refuses if it exists, and would keep a change of these tables from us or fail it. */
    void check(List<TableRef> tables) throws SQLException {
        Settings settings = settings().orElse(null);
        if (settings == null) {
            return;
        }
        PublishableTables publishable = publishable();
        String subject = "the publication " + capture.name();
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
    List<String> publishing(List<TableRef> tables) throws SQLException {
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

    /**
     * As {@link #publishing}, after the tables' replica identity. A table that joins a slot in use
     * also has its rows logged.
     */
    public List<String> installation() throws SQLException {
        List<TableRef> tables = new TableChecks(capture, connection).find();
        publishable().check(tables);
        check(tables);
        List<String> statements = new ArrayList<>();
        if (settings().isPresent() && new ReplicationSlot(capture).exists(connection)) {
            for (TableRef table : unpublished(tables)) {
                statements.addAll(adopting(table));
            }
        } else {
            for (TableRef table : tables) {
                statements.addAll(publishable().loggingWholeRows(table));
            }
            statements.addAll(publishing(tables));
        }
        return statements;
    }

    private List<String> adopting(TableRef shard) throws SQLException {
        String sql = capture.dialect().sql(shard);
        // An identity column may not be set, not even to itself.
        String column =
                Sql.first(
                                connection,
                                "SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid ="
                                    + " to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY"
                                    + " attidentity, attgenerated, attnum",
                                row -> row.getString(1),
                                sql)
                        .orElseThrow();
        List<String> statements = new ArrayList<>(publishable().loggingWholeRows(shard));
        statements.addAll(publishing(List.of(shard)));
        statements.add("UPDATE " + sql + " SET " + column + " = " + column);
        return statements;
    }

    public String removal() {
        return "DROP PUBLICATION IF EXISTS " + name();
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
                capture.name());
    }

    /** Finds a table's own entry {@code r}. The name holds only letters, digits and underscores. */
    private String entry(String condition) {
        return "SELECT pubname FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid WHERE prrelid = root AND pubname = '%s' AND %s"
                .formatted(capture.name(), condition);
    }

    private List<TableRef> unpublished(List<TableRef> tables) throws SQLException {
        Set<TableRef> published =
                Set.copyOf(
                        Sql.list(
                                connection,
                                "SELECT schemaname, tablename FROM pg_publication_tables WHERE"
                                        + " pubname = ?",
                                row -> new TableRef(row.getString(1), row.getString(2)),
                                capture.name()));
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
        return Sql.quote(capture.name());
    }
}
