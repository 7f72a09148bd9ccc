package io.tidemark.ingest.poll;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.Causes;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.Triggers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;

/** The log table and the triggers of one captured table. */
record TriggerLog(CaptureSpec capture, SourceTable table) {
    private static final StoredFormat FORMAT = new StoredFormat("trigger log", 1);

    /** Databases hold this name, so the recipe must never change. */
    TableRef ref() {
        String hash = UUID.nameUUIDFromBytes(table.ref().name().getBytes(UTF_8)).toString();
        return table.ref().sibling(capture.name() + "_" + hash.substring(0, 6));
    }

    String sql() {
        return capture.dialect().sql(ref());
    }

    boolean isInstalled(Connection connection) throws SQLException {
        return exists(connection)
                && fitsKey(connection)
                && capture.dialect().triggers().areInPlace(connection, table.ref(), ref());
    }

    /** What somebody has changed in the triggers or their log, if that is there for this key. */
    Optional<String> alteration(Connection connection) throws SQLException {
        return exists(connection) && fitsKey(connection)
                ? capture.dialect().triggers().alteration(connection, table, ref())
                : Optional.empty();
    }

    private boolean exists(Connection connection) throws SQLException {
        Optional<String> comment = capture.dialect().triggers().comment(connection, ref());
        comment.map(text -> text.replaceAll("\\D", ""))
                .filter(digits -> !digits.isEmpty())
                .ifPresent(version -> FORMAT.check(Long.parseLong(version)));
        return comment.isPresent();
    }

    private boolean fitsKey(Connection connection) throws SQLException {
        List<SourceColumn> logged = capture.dialect().columns(connection, ref());
        return table.key().stream()
                .allMatch(key -> logged.stream().anyMatch(copy -> isCopy(copy, key)));
    }

    private static boolean isCopy(SourceColumn copy, SourceColumn key) {
        return copy.name().equals(key.name()) && copy.copyType().equalsIgnoreCase(key.copyType());
    }

    /**
     * The statements that install it. They replace a log that is for another key, or was altered.
     */
    List<String> statements(Connection connection) throws SQLException {
        Triggers triggers = capture.dialect().triggers();
        boolean outdated =
                triggers.comment(connection, ref()).isPresent()
                        && (!fitsKey(connection) || alteration(connection).isPresent());
        return Stream.concat(
                        outdated ? triggers.remove(ref()).stream() : Stream.empty(),
                        triggers.install(table, ref()).stream())
                .toList();
    }

    /** What the job's user needs, if another one installs the log. */
    String privileges() {
        return "SELECT, DELETE ON " + sql();
    }

    void install(Connection connection) throws SQLException {
        try {
            capture.dialect().run(connection, statements(connection));
            capture.log("installed the triggers on " + table.ref() + ", with the log " + ref());
        } catch (SQLException e) {
            if (!capture.dialect().isDenied(e)) {
                throw e;
            }
            throw capture.refusal(
                    "the user may not install the triggers on table %s: %s. Have an administrator run the statements that 'tidemark capture install --print %s' gives."
                            .formatted(
                                    table.ref(),
                                    Causes.withoutSeverity(e),
                                    capture.database().declaredAt().file()));
        }
    }

    /** The logs of a capture that exist, also those of shards that were dropped. */
    static List<TableRef> findAll(CaptureSpec capture, Connection connection) throws SQLException {
        CaptureDialect dialect = capture.dialect();
        Set<String> namespaces = new TreeSet<>(Set.of(dialect.defaultNamespace(connection)));
        dialect.tables(connection, capture.tables())
                .forEach(table -> namespaces.add(table.namespace()));
        return Sql.list(
                        connection,
                        "SELECT table_schema, table_name FROM information_schema.tables WHERE"
                                + " table_name LIKE ? ORDER BY 1, 2",
                        row -> new TableRef(row.getString(1), row.getString(2)),
                        capture.name() + "_______")
                .stream()
                .filter(log -> namespaces.contains(log.namespace()))
                .toList();
    }
}
