package io.tidemark.ingest.inspect;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.ingest.mysql.MySqlDialect;
import io.tidemark.ingest.postgres.PostgresDialect;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.DroppedPartitions;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableChoice;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.UnreadableValues;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/**
 * A live table, as a script would declare it.
 *
 * @param shape the columns that can be captured, with the event time as the first timestamp
 * @param method the options that choose the best method that the database allows
 * @param notes what was left out, and what stands in the way of a better method
 */
public record InspectedTable(TableShape shape, Map<String, String> method, List<String> notes) {
    private static final Pattern NO_EVENT_TIME =
            Pattern.compile("(?i)updat|modif|chang|delet|expir");

    /** Changes nothing. Throws {@code NonRecoverableException} if the table cannot be captured. */
    public static InspectedTable of(Database database, String tableName) {
        CaptureDialect dialect =
                database.product() == DatabaseProduct.MYSQL
                        ? new MySqlDialect()
                        : new PostgresDialect();
        CaptureSpec any =
                new CaptureSpec(
                        database,
                        dialect,
                        new TableChoice(tableName, false),
                        new TableShape(tableName, RowType.of(), List.of()),
                        ColumnUse.ALL,
                        UnreadableValues.REJECT,
                        StartupMode.INITIAL,
                        null,
                        ResourceNames.of("init"),
                        ResourceNames.of("init"),
                        null,
                        DroppedPartitions.KEEP);
        try (Connection connection = any.connect()) {
            TableRef ref = new TableChecks(any, connection).find().get(0);
            List<String> notes = new ArrayList<>();
            SourceTable table = describe(any, connection, ref, notes);
            TableShape shape = shapeOf(table);
            CaptureSpec capture =
                    new CaptureSpec(
                            database,
                            dialect,
                            any.tables(),
                            shape,
                            any.use(),
                            any.unreadableValues(),
                            any.startup(),
                            null,
                            any.name(),
                            any.logName(),
                            null,
                            any.droppedPartitions());
            return new InspectedTable(
                    shape,
                    new MethodChoice(capture, table, connection).best(notes),
                    List.copyOf(notes));
        } catch (SQLException e) {
            throw database.refusal(e);
        }
    }

    private static SourceTable describe(
            CaptureSpec capture, Connection connection, TableRef ref, List<String> notes)
            throws SQLException {
        CaptureDialect dialect = capture.dialect();
        List<SourceColumn> all = dialect.columns(connection, ref);
        List<String> keyNames = dialect.primaryKey(connection, ref);
        if (keyNames.isEmpty()) {
            throw capture.refusal(
                    "table %s has no primary key. Run ALTER TABLE %s ADD PRIMARY KEY (...);"
                            .formatted(ref, dialect.sql(ref)));
        }
        List<SourceColumn> declared = new ArrayList<>();
        for (SourceColumn column : all) {
            // Flink SQL has no way to write such a name.
            boolean multiline = column.name().matches("(?s).*[\\r\\n].*");
            String described =
                    "column '%s' %s, which "
                            .formatted(
                                    column.name().replaceAll("\\R", " "),
                                    multiline
                                            ? "has a line break in its name"
                                            : "is " + column.sqlType());
            if (column.type() != null && !multiline) {
                declared.add(column);
            } else if (keyNames.contains(column.name())) {
                throw capture.refusal(
                        "key " + described + "cannot be captured. Give the table another key.");
            } else {
                notes.add(described + "cannot be captured, so it is left out.");
            }
        }
        new TableChecks(capture, connection)
                .demandGrant(
                        "SELECT "
                                + dialect.list(declared)
                                + " FROM "
                                + dialect.sql(ref)
                                + " LIMIT 0",
                        "read table " + ref,
                        "SELECT ON " + dialect.sql(ref));
        putEventTimeFirst(declared, keyNames, mandatory(connection, ref));
        List<SourceColumn> key =
                keyNames.stream()
                        .flatMap(name -> all.stream().filter(column -> column.name().equals(name)))
                        .toList();
        return new SourceTable(
                ref, all, DecimalChoice.fit(declared, dialect, connection, ref, notes), key);
    }

    private static List<String> mandatory(Connection connection, TableRef ref) throws SQLException {
        return Sql.list(
                connection,
                "SELECT column_name FROM information_schema.columns WHERE table_schema = ? AND"
                        + " table_name = ? AND is_nullable = 'NO'",
                row -> row.getString(1),
                ref.namespace(),
                ref.name());
    }

    /** The likeliest is in the key, or else not about the row's last edit, and never NULL. */
    private static void putEventTimeFirst(
            List<SourceColumn> columns, List<String> key, List<String> mandatory) {
        List<SourceColumn> times =
                columns.stream().filter(column -> column.is(LogicalTypeFamily.TIMESTAMP)).toList();
        times.stream()
                .min(
                        Comparator.comparing((SourceColumn column) -> !key.contains(column.name()))
                                .thenComparing(
                                        column -> NO_EVENT_TIME.matcher(column.name()).find())
                                .thenComparing(column -> !mandatory.contains(column.name())))
                .ifPresent(
                        best -> {
                            int first = columns.indexOf(times.get(0));
                            columns.add(first, columns.remove(columns.indexOf(best)));
                        });
    }

    private static TableShape shapeOf(SourceTable table) {
        List<String> names = SourceTable.names(table.declared());
        return new TableShape(
                table.ref().name(),
                new RowType(
                        table.declared().stream()
                                .map(
                                        column ->
                                                new RowType.RowField(
                                                        column.name(),
                                                        requireNonNull(column.type())))
                                .toList()),
                SourceTable.names(table.key()).stream().map(names::indexOf).toList());
    }
}
