package io.tidemark.merge.postgres;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.postgres.TableLayout;
import io.tidemark.common.postgres.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.types.logical.RowType;

/** Creates a target, or checks that the one which exists can take the script's rows. */
public final class TargetTable {
    static final String EVENT_TIME = "event_time";
    static final String PROCESS_TIME = "process_time";
    static final String LOAD_TIME = "load_time";
    static final String LOAD_VERSION = "load_version";

    private TargetTable() {}

    /** Refuses a target that does not fit, or a user who may not write it. Changes nothing. */
    public static void check(Connection connection, MergeTarget merge) throws SQLException {
        Optional<TableName> existing = merge.table().resolve(connection);
        String user = Sql.quote(connection.getMetaData().getUserName());
        String named = existing.orElse(merge.table()).schema();
        String schema =
                named != null
                        ? named
                        : Sql.first(
                                        connection,
                                        "SELECT coalesce(current_schema(), 'public')",
                                        row -> row.getString(1))
                                .orElseThrow();
        if (!Sql.holds(connection, "SELECT true FROM pg_namespace WHERE nspname = ?", schema)) {
            throw merge.database()
                    .refusal(
                            "there is no schema "
                                    + schema
                                    + ". Run CREATE SCHEMA "
                                    + Sql.quote(schema)
                                    + ";");
        }
        if (!Sql.holds(connection, "SELECT has_schema_privilege(?, 'CREATE')", schema)) {
            throw merge.database()
                    .refusal(
                            "the user may not create the stage and ledger tables. Run GRANT CREATE"
                                    + " ON SCHEMA "
                                    + Sql.quote(schema)
                                    + " TO "
                                    + user
                                    + ";");
        }
        if (existing.isEmpty()) {
            return;
        }
        TableName table = existing.get();
        if (!Sql.holds(
                connection,
                "SELECT bool_and(has_table_privilege(?, p)) FROM unnest(ARRAY['SELECT', 'INSERT',"
                        + " 'UPDATE', 'DELETE']) p",
                table.sql())) {
            throw merge.database()
                    .refusal(
                            "the user may not write "
                                    + table
                                    + ". Run GRANT SELECT, INSERT, UPDATE, DELETE ON "
                                    + table.sql()
                                    + " TO "
                                    + user
                                    + ";");
        }
        checkLayout(connection, merge, table);
    }

    static TableName createIfMissing(Connection connection, MergeTarget merge) throws SQLException {
        check(connection, merge);
        if (merge.table().resolve(connection).isEmpty()) {
            Map<String, String> columns = new LinkedHashMap<>();
            merge.shape()
                    .rowType()
                    .getFields()
                    .forEach(
                            field ->
                                    columns.put(
                                            field.getName(),
                                            ColumnTypes.sql(field.getType()).orElseThrow()
                                                    + (field.getType().isNullable()
                                                            ? ""
                                                            : " NOT NULL")));
            if (merge.auditColumns()) {
                auditColumns(merge)
                        .forEach(
                                (name, type) -> {
                                    if (TableLayout.match(name, merge.columns()).isEmpty()) {
                                        columns.put(name, type);
                                    }
                                });
            }
            String list =
                    columns.entrySet().stream()
                            .map(column -> Sql.quote(column.getKey()) + " " + column.getValue())
                            .collect(joining(", "));
            Sql.execute(
                    connection,
                    "CREATE TABLE IF NOT EXISTS "
                            + merge.table().sql()
                            + " ("
                            + list
                            + ", PRIMARY KEY ("
                            + Sql.quoteAll(merge.shape().keyNames())
                            + "))");
        }
        return merge.table().resolve(connection).orElseThrow();
    }

    private static Map<String, String> auditColumns(MergeTarget merge) {
        RowType row = merge.shape().rowType();
        String eventTime = merge.eventTimeColumn();
        Map<String, String> columns = new LinkedHashMap<>();
        columns.put(
                EVENT_TIME,
                eventTime == null
                        ? "timestamp"
                        : ColumnTypes.sql(row.getTypeAt(row.getFieldIndex(eventTime)))
                                .orElseThrow());
        columns.put(PROCESS_TIME, "timestamptz");
        columns.put(LOAD_TIME, "timestamptz");
        columns.put(LOAD_VERSION, "bigint");
        return columns;
    }

    private static void checkLayout(Connection connection, MergeTarget merge, TableName table)
            throws SQLException {
        Set<String> columns = TableLayout.columnTypes(connection, table).keySet();
        for (RowType.RowField field : merge.shape().rowType().getFields()) {
            if (TableLayout.match(field.getName(), columns).isEmpty()) {
                throw merge.database()
                        .refusal(
                                "table "
                                        + table
                                        + " has no column '"
                                        + field.getName()
                                        + "'. Fix the script, or run ALTER TABLE "
                                        + table.sql()
                                        + " ADD COLUMN "
                                        + Sql.quote(field.getName())
                                        + " "
                                        + ColumnTypes.sql(field.getType()).orElseThrow()
                                        + ";");
            }
        }
        List<String> filled = new ArrayList<>(merge.columns());
        if (merge.auditColumns()) {
            filled.addAll(auditColumns(merge).keySet());
        }
        for (String required : TableLayout.requiredColumns(connection, table)) {
            if (TableLayout.match(required, filled).isEmpty()) {
                throw merge.database()
                        .refusal(
                                "column '"
                                        + required
                                        + "' of table "
                                        + table
                                        + " is NOT NULL and has no default, so every row would be"
                                        + " refused. Declare and fill it, or give it a default.");
            }
        }
        List<String> key =
                merge.shape().keyNames().stream()
                        .map(name -> TableLayout.match(name, columns).orElseThrow())
                        .toList();
        if (TableLayout.uniqueKeys(connection, table).stream()
                .noneMatch(unique -> Set.copyOf(unique).equals(Set.copyOf(key)))) {
            throw merge.database()
                    .refusal(
                            "table "
                                    + table
                                    + " does not have the script's key. Fix the script, or run"
                                    + " ALTER TABLE "
                                    + table.sql()
                                    + " ADD UNIQUE ("
                                    + Sql.quoteAll(key)
                                    + ");");
        }
    }
}
