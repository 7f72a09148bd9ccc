package io.tidemark.ingest;

import io.tidemark.common.connector.DatabaseCatalog;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.mirror.NativeType;
import io.tidemark.ingest.inspect.CapturableColumns;
import io.tidemark.ingest.mysql.MySqlColumns;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.ExactColumn;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.TableChoice;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.util.function.BiFunctionWithException;

/** The tables of a {@code capture} database, with the types that hold their columns. */
final class SourceCatalog implements DatabaseCatalog {
    /**
     * Those with a length or a locale, and the arrays whose elements a row does not hold exactly.
     */
    private static final Pattern UNSTEADY =
            Pattern.compile(
                    ".*\\(.*|(money|\"char\"|name|bpchar).*|(date|time|numeric|real|double).*\\[]");

    @Override
    public List<ConfigOption<?>> ownOptions() {
        return Stream.concat(Stream.of(SCHEMA), DatabaseOptions.ALL.stream()).toList();
    }

    @Override
    public List<ConfigOption<?>> inheritedOptions() {
        return DatabaseOptions.ALL;
    }

    @Override
    public List<String> list(DeclaredTable table) {
        String name = table.require(TableName.OPTION);
        return inspect(
                table,
                DatabaseOptions.tables(
                        table, name.contains(".") ? name.substring(0, name.indexOf('.')) : null),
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
                    if (found.isEmpty()
                            || !DatabaseOptions.tables(table, null)
                                    .matcher(found.get(0).namespace())
                                    .test(found.get(0))) {
                        return Optional.empty();
                    }
                    CapturableColumns columns =
                            CapturableColumns.of(capture, connection, found.get(0));
                    Predicate<SourceColumn> excluded =
                            column ->
                                    DatabaseOptions.excludedColumns(table)
                                            .matcher(found.get(0).name() + "." + column.name())
                                            .matches();
                    for (SourceColumn key :
                            columns.table().key().stream().filter(excluded).toList()) {
                        throw table.error(
                                DatabaseOptions.EXCLUDE_COLUMNS.key(),
                                "its key column '%s' is needed. Take it out of 'exclude-columns'."
                                        .formatted(key.name()));
                    }
                    List<SourceColumn> read =
                            columns.table().declared().stream()
                                    .filter(excluded.negate())
                                    .filter(column -> !flag.equals(Optional.of(column.name())))
                                    .toList();
                    return Optional.of(
                            new Description(
                                    columns.shapeOf(read),
                                    columns.leftOut(),
                                    nativeTypes(
                                            capture.dialect()
                                                    .exactColumns(connection, found.get(0)),
                                            read)));
                });
    }

    /**
     * No job follows a single table's definition, so a type that may be widened, as a varchar or an
     * enum is, would come to refuse rows.
     */
    private static Map<String, NativeType> nativeTypes(
            List<ExactColumn> all, List<SourceColumn> read) {
        Map<String, NativeType> types = new HashMap<>();
        for (ExactColumn column : all) {
            NativeType type = column.nativeType();
            boolean exact =
                    read.stream()
                            .anyMatch(
                                    own ->
                                            own.name().equals(column.name())
                                                    && (own.is(LogicalTypeRoot.VARCHAR)
                                                            || own.is(LogicalTypeRoot.VARBINARY)
                                                            || own.is(LogicalTypeRoot.ARRAY)));
            if (exact
                    && !type.custom()
                    && (type.product().equals(NativeType.MYSQL)
                            ? type.name().equals("json") || MySqlColumns.isGeometry(type.name())
                            : !UNSTEADY.matcher(type.name()).matches())) {
                types.put(column.name(), type);
            }
        }
        return types;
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
