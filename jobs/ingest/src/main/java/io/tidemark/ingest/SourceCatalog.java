package io.tidemark.ingest;

import io.tidemark.common.connector.DatabaseCatalog;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.ingest.inspect.CapturableColumns;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.TableChoice;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.util.function.BiFunctionWithException;

/** The tables of a {@code capture} database, with the types that hold their columns. */
final class SourceCatalog implements DatabaseCatalog {
    @Override
    public List<String> list(DeclaredTable table) {
        String name = table.require(TableName.OPTION);
        String schema =
                name.contains(".")
                        ? TableChoice.literal(name.substring(0, name.indexOf('.'))) + "\\."
                        : "";
        return inspect(
                table,
                new TableChoice(schema + ".*", true),
                (capture, connection) ->
                        capture.dialect().tables(connection, capture.tables()).stream()
                                .map(TableRef::name)
                                .toList());
    }

    @Override
    public Optional<Description> describe(DeclaredTable table) {
        // The job resets a flag itself, and so never reads it.
        Optional<String> flag =
                table.find(CaptureOptions.CURSOR_COLUMN)
                        .filter(column -> table.get(CaptureOptions.METHOD) == CaptureMethod.FLAG);
        return inspect(
                table,
                CaptureOptions.tables(table),
                (capture, connection) -> {
                    List<TableRef> found = capture.dialect().tables(connection, capture.tables());
                    if (found.isEmpty()) {
                        return Optional.empty();
                    }
                    CapturableColumns columns =
                            CapturableColumns.of(capture, connection, found.get(0));
                    List<SourceColumn> read =
                            columns.table().declared().stream()
                                    .filter(column -> !flag.equals(Optional.of(column.name())))
                                    .toList();
                    return Optional.of(new Description(columns.shapeOf(read), columns.leftOut()));
                });
    }

    /** Shards have the same columns, so the first server stands for all. */
    private static <T> T inspect(
            DeclaredTable table,
            TableChoice choice,
            BiFunctionWithException<CaptureSpec, Connection, T, SQLException> query) {
        Database database =
                Database.allOf(table, DatabaseProduct.POSTGRESQL, DatabaseProduct.MYSQL).get(0);
        CaptureSpec capture = CapturableColumns.inspecting(database, choice);
        try (Connection connection = capture.connect()) {
            return query.apply(capture, connection);
        } catch (SQLException e) {
            throw database.refusal(e);
        }
    }
}
