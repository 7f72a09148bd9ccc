package io.tidemark.ingest.inspect;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.ingest.mysql.MySqlDialect;
import io.tidemark.ingest.postgres.PostgresDialect;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.DroppedPartitions;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableChoice;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.UnreadableValues;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.RowType;

/**
 * What the catalog says of a table.
 *
 * @param table with the columns that can be captured as its declared ones
 * @param leftOut the others, each with a sentence that says why
 */
public record CapturableColumns(SourceTable table, Map<String, String> leftOut) {

    /** A capture that only looks at tables. */
    public static CaptureSpec inspecting(Database database, TableChoice tables) {
        return new CaptureSpec(
                database,
                database.product() == DatabaseProduct.MYSQL
                        ? new MySqlDialect()
                        : new PostgresDialect(),
                tables,
                new TableShape(tables.text(), RowType.of(), List.of()),
                ColumnUse.ALL,
                UnreadableValues.REJECT,
                StartupMode.INITIAL,
                null,
                ResourceNames.of("init"),
                ResourceNames.of("init"),
                null,
                DroppedPartitions.KEEP,
                null,
                null);
    }

    /** Refuses a table whose key is missing, or cannot be captured. */
    public static CapturableColumns of(CaptureSpec capture, Connection connection, TableRef ref)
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
        Map<String, String> leftOut = new LinkedHashMap<>();
        for (SourceColumn column : all) {
            // Flink SQL has no way to write such a name.
            boolean multiline = column.name().matches("(?s).*[\\r\\n].*");
            String described =
                    "column '%s' %s, which cannot be captured"
                            .formatted(
                                    column.name().replaceAll("\\R", " "),
                                    multiline
                                            ? "has a line break in its name"
                                            : "is " + column.sqlType());
            if (column.type() != null && !multiline) {
                declared.add(column);
            } else if (keyNames.contains(column.name())) {
                throw capture.refusal("key " + described + ". Give the table another key.");
            } else {
                leftOut.put(column.name(), described);
            }
        }
        List<SourceColumn> key =
                keyNames.stream()
                        .flatMap(name -> all.stream().filter(column -> column.name().equals(name)))
                        .toList();
        return new CapturableColumns(new SourceTable(ref, all, declared, key), leftOut);
    }

    /** The table with these columns, which include its key. */
    public TableShape shapeOf(List<SourceColumn> columns) {
        List<String> names = SourceTable.names(columns);
        return new TableShape(
                table.ref().name(),
                new RowType(
                        columns.stream()
                                .map(
                                        column ->
                                                new RowType.RowField(
                                                        column.name(),
                                                        requireNonNull(column.type())))
                                .toList()),
                SourceTable.names(table.key()).stream().map(names::indexOf).toList());
    }
}
