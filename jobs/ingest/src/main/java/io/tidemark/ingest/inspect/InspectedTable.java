package io.tidemark.ingest.inspect;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableChoice;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * A live table, as a script would declare it.
 *
 * @param shape the columns that can be captured, with the event time as the first timestamp
 * @param connected the same as a connected database gives them
 * @param method the options that choose the best method that the database allows
 * @param notes what was left out, and what stands in the way of a better method
 */
public record InspectedTable(
        TableShape shape, TableShape connected, Map<String, String> method, List<String> notes) {
    private static final Pattern NO_EVENT_TIME =
            Pattern.compile("(?i)updat|modif|chang|delet|expir");

    /** Changes nothing. Throws {@code NonRecoverableException} if the table cannot be captured. */
    public static InspectedTable of(Database database, String tableName) {
        CaptureSpec any = CapturableColumns.inspecting(database, new TableChoice(tableName, false));
        CaptureDialect dialect = any.dialect();
        try (Connection connection = any.connect()) {
            TableRef ref = new TableChecks(any, connection).find().get(0);
            List<String> notes = new ArrayList<>();
            CapturableColumns columns = CapturableColumns.of(any, connection, ref);
            columns.leftOut()
                    .values()
                    .forEach(reason -> notes.add(reason + ", so it is left out."));
            SourceTable table = fit(any, connection, columns.table(), notes);
            TableShape shape = columns.shapeOf(table.declared());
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
                            any.droppedPartitions(),
                            null,
                            null);
            return new InspectedTable(
                    shape,
                    columns.shapeOf(columns.table().declared()),
                    new MethodChoice(capture, table, connection).best(notes),
                    List.copyOf(notes));
        } catch (SQLException e) {
            throw database.refusal(e);
        }
    }

    private static SourceTable fit(
            CaptureSpec capture, Connection connection, SourceTable table, List<String> notes)
            throws SQLException {
        CaptureDialect dialect = capture.dialect();
        TableRef ref = table.ref();
        List<SourceColumn> declared = new ArrayList<>(table.declared());
        new TableChecks(capture, connection)
                .demandGrant(
                        "SELECT "
                                + dialect.list(declared)
                                + " FROM "
                                + dialect.sql(ref)
                                + " LIMIT 0",
                        "read table " + ref,
                        "SELECT ON " + dialect.sql(ref));
        putEventTimeFirst(declared, SourceTable.names(table.key()), mandatory(connection, ref));
        return new SourceTable(
                ref,
                table.all(),
                DecimalChoice.fit(declared, dialect, connection, ref, notes),
                table.key());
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
}
