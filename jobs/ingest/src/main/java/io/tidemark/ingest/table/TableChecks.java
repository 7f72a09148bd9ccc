package io.tidemark.ingest.table;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.Suggestion;
import io.tidemark.common.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Checks what every method needs of the captured tables, and names the remedy for each fault. */
public final class TableChecks {
    private final CaptureSpec capture;
    private final CaptureDialect dialect;
    private final Connection connection;

    public TableChecks(CaptureSpec capture, Connection connection) {
        this.capture = capture;
        this.dialect = capture.dialect();
        this.connection = connection;
    }

    public void demandSupportedServer() throws SQLException {
        Optional<String> unsupported = dialect.unsupportedServer(connection);
        if (unsupported.isPresent() && capture.startup() != StartupMode.SNAPSHOT) {
            throw capture.refusal(
                    unsupported.get()
                            + ". Copy the table once with 'startup' = 'snapshot', or read the topic"
                            + " of a tool such as Debezium or Canal with the 'changelog'"
                            + " connector.");
        }
    }

    /** The chosen tables, of which there is at least one. */
    public List<TableRef> find() throws SQLException {
        demandSupportedServer();
        List<TableRef> found = dialect.tables(connection, capture.tables());
        if (found.isEmpty()) {
            TableChoice choice = capture.tables();
            throw capture.refusal(
                    "there %s no %s at %s that the user %s can see. Check '%s' and the user's grants; letter case counts, and a view cannot be captured."
                            .formatted(
                                    choice.isPattern() ? "are" : "is",
                                    choice,
                                    capture.database(),
                                    dialect.user(connection),
                                    choice.isPattern() ? "table-pattern" : "table-name"));
        }
        return found;
    }

    /**
     * A regular expression over {@code namespace.table} for the chosen tables, and for those that
     * may yet come.
     */
    public String regex() throws SQLException {
        TableChoice choice = capture.tables();
        // The search path, or a server that ignores letter case, may find the table under another
        // name.
        List<TableRef> found = choice.isPattern() ? List.of() : dialect.tables(connection, choice);
        return found.isEmpty()
                ? choice.regex(dialect.defaultNamespace(connection))
                : TableChoice.literal(found.get(0).toString());
    }

    public Predicate<TableRef> chooser() throws SQLException {
        Predicate<String> names = Pattern.compile(regex()).asMatchPredicate();
        return table -> names.test(table.toString());
    }

    public List<SourceTable> checkAll() throws SQLException {
        List<SourceTable> tables = new ArrayList<>();
        for (TableRef table : find()) {
            tables.add(check(table));
        }
        return tables;
    }

    public SourceTable check(TableRef ref) throws SQLException {
        SourceTable found =
                new SourceTable(ref, dialect.columns(connection, ref), List.of(), List.of());
        List<SourceColumn> declared =
                capture.shape().rowType().getFields().stream()
                        .map(field -> fitting(found, field))
                        .toList();
        SourceTable table = new SourceTable(ref, found.all(), declared, key(found));
        if (capture.softDeleteColumn() != null) {
            column(table, capture.softDeleteColumn());
        }
        demandReadable(table);
        return table;
    }

    public void demandReadable(SourceTable table) throws SQLException {
        TableRef ref = table.ref();
        Stream.concat(
                        Stream.of(ref.namespace(), ref.name()),
                        SourceTable.names(table.declared()).stream())
                .forEach(capture.database()::requireQuotable);
        demandGrant(
                "SELECT "
                        + dialect.list(table.declared())
                        + " FROM "
                        + dialect.sql(ref)
                        + " LIMIT 0",
                "read table " + ref,
                "SELECT ON " + dialect.sql(ref));
    }

    public SourceColumn column(SourceTable table, String name) {
        Optional<SourceColumn> column = table.column(name);
        if (column.isEmpty()) {
            String remedy = Suggestion.forName(name, SourceTable.names(table.all()));
            throw capture.refusal(
                    "table %s has no column '%s'. %s".formatted(table.ref(), name, remedy));
        }
        return column.get();
    }

    private SourceColumn fitting(SourceTable table, RowType.RowField field) {
        SourceColumn column = column(table, field.getName());
        if (TypeFit.holds(field.getType(), column)
                || TypeFit.isOnlyWider(field.getType(), column)) {
            return column;
        }
        throw unfit(table, field, column);
    }

    private NonRecoverableException unfit(
            SourceTable table, RowType.RowField field, SourceColumn column) {
        LogicalType fit = column.type();
        return capture.refusal(
                "column '%s' of table %s is %s, which %s"
                        .formatted(
                                column.name(),
                                table.ref(),
                                column.sqlType(),
                                fit == null
                                        ? "cannot be captured. Remove it from the declaration."
                                        : field.getType().copy(true).asSummaryString()
                                                + " cannot hold. Declare it as "
                                                + fit.asSummaryString()
                                                + "."));
    }

    private List<SourceColumn> key(SourceTable table) throws SQLException {
        List<SourceColumn> declared =
                capture.shape().keyNames().stream().map(name -> column(table, name)).toList();
        List<String> key = dialect.primaryKey(connection, table.ref());
        if (key.isEmpty()) {
            throw capture.refusal(
                    "table %s has no primary key. Run ALTER TABLE %s ADD PRIMARY KEY (%s);"
                            .formatted(
                                    table.ref(), dialect.sql(table.ref()), dialect.list(declared)));
        }
        if (!Set.copyOf(SourceTable.names(declared)).equals(Set.copyOf(key))) {
            throw capture.refusal(
                    "table %s has another key than the script declares. Declare PRIMARY KEY (%s) NOT ENFORCED."
                            .formatted(table.ref(), String.join(", ", key)));
        }
        return key.stream().map(name -> column(table, name)).toList();
    }

    /**
     * Flink CDC stores a table's name unquoted, and uses it as a regular expression. Debezium
     * misreads non-ASCII names in the log, and then drops the table's changes without a word.
     */
    public void demandPlainName(TableRef table) {
        if (!(table.namespace() + table.name()).matches("[\\w-]+")) {
            throw capture.refusal(
                    "log capture needs schema and table names made of ASCII letters, digits, _ and -. Rename %s, or use another 'method'."
                            .formatted(dialect.sql(table)));
        }
    }

    /** A mirror's rows must not come ahead of the definition that holds their values. */
    public void demandSameColumns(SourceTable table) throws SQLException {
        if (!table.hasColumnsOf(
                new SourceTable(
                        table.ref(),
                        dialect.columns(connection, table.ref()),
                        List.of(),
                        List.of()))) {
            throw new SQLException("its columns have changed", "42000");
        }
    }

    /** A hidden row would be missed, or taken for deleted. */
    public void demandAllRows(TableRef table) throws SQLException {
        if (dialect.hidesRows(connection, table)) {
            throw capture.refusal(
                    "row-level security may hide rows of table %s from the user. Run ALTER ROLE %s BYPASSRLS;"
                            .formatted(table, dialect.user(connection)));
        }
    }

    /** A query of a table reads its children too, but its log and its triggers leave them out. */
    public void demandNoChildren(List<TableRef> tables, CaptureMethod method) throws SQLException {
        for (Map.Entry<TableRef, TableRef> child :
                dialect.children(connection, tables).entrySet()) {
            throw capture.unfitMethod(
                    "table %s inherits from %s, and method '%s' would miss its changes"
                            .formatted(child.getValue(), child.getKey(), method),
                    "'timestamp', 'version', 'flag' or 'id', which read a table with its children");
        }
    }

    /**
     * Only for a start. Refuses a number that is declared too narrow, which a running job takes
     * value by value, and warns of a key that is too coarse.
     */
    public void advise(SourceTable table, Consumer<String> warnings) {
        List<RowType.RowField> fields = capture.shape().rowType().getFields();
        for (int i = 0; i < fields.size(); i++) {
            if (!TypeFit.holds(fields.get(i).getType(), table.declared().get(i))) {
                throw unfit(table, fields.get(i), table.declared().get(i));
            }
        }
        for (int position : capture.shape().key()) {
            LogicalType declared = capture.shape().rowType().getTypeAt(position);
            SourceColumn column = table.declared().get(position);
            if (TypeFit.blurs(declared, column)) {
                warnings.accept(
                        "key column '%s' of table %s is finer than %s, so two rows may count as one. Declare it as %s."
                                .formatted(
                                        column.name(),
                                        table.ref(),
                                        declared.copy(true).asSummaryString(),
                                        requireNonNull(column.type()).asSummaryString()));
            }
        }
    }

    /** Tries a statement that changes nothing, and refuses with the grant if it is denied. */
    public void demandGrant(String probe, String toDo, String privilege) throws SQLException {
        try {
            Sql.execute(connection, probe);
        } catch (SQLException e) {
            if (!dialect.isDenied(e)) {
                throw e;
            }
            throw missingGrant(toDo, privilege);
        }
    }

    public void demandMonitoring() throws SQLException {
        Optional<String> privilege = dialect.missingMonitorGrant(connection);
        if (privilege.isPresent()) {
            throw missingGrant("see which transactions are open", privilege.get());
        }
    }

    private NonRecoverableException missingGrant(String toDo, String privilege)
            throws SQLException {
        return capture.refusal(
                "the user may not %s. Run GRANT %s TO %s;"
                        .formatted(toDo, privilege, dialect.user(connection)));
    }

    /** Refuses unless a query gives true. */
    public void demand(String otherwise, String query, Object... values) throws SQLException {
        if (!Sql.holds(connection, query, values)) {
            throw capture.refusal(otherwise);
        }
    }
}
