package io.tidemark.e2e.support;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.DatabaseProduct;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The statements that make a database's tables again, with their rows. */
public final class TableDump {
    private static final String POSTGRES =
            """
            SELECT format('CREATE TABLE %%I (%%s);', relname, concat_ws(', ',
                (SELECT string_agg(format('%%I %%s', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum)
                 FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0),
                (SELECT string_agg(pg_get_constraintdef(oid), ', ') FROM pg_constraint WHERE conrelid = c.oid)))
              || format(E'\\nCOMMENT ON TABLE %%I IS %%L;', relname, obj_description(c.oid))
              || format(E'\\nINSERT INTO %%1$I SELECT * FROM json_populate_recordset(null::%%1$I, %%2$L);',
                        relname, (SELECT json_agg(t) FROM %1$s t))
            FROM pg_class c WHERE relname = '%1$s' AND pg_table_is_visible(c.oid)\
            """;

    private TableDump() {}

    public static String queryForPostgres(String table) {
        return POSTGRES.formatted(table);
    }

    /** Each ends with a semicolon and a newline. */
    public static String of(TargetDatabase database) throws SQLException {
        StringBuilder dump = new StringBuilder();
        for (String table : database.tables()) {
            if (database.product() == DatabaseProduct.POSTGRESQL) {
                dump.append(database.rows(queryForPostgres(table)).get(0)).append('\n');
                continue;
            }
            String create =
                    database.rawCells("SHOW CREATE TABLE " + table)
                            .get(0)
                            .get(database.pick(0, 1, 0));
            dump.append(create).append(";\n");
            if (database.product() == DatabaseProduct.CLICKHOUSE) {
                // One insert would lose the order in which rows replace each other.
                String merged =
                        create.contains("ReplacingMergeTree") ? database.merged(table) : table;
                String rows =
                        Servers.clickHouse()
                                .send(database.name(), "SELECT * FROM " + merged + " FORMAT Values")
                                .strip();
                dump.append(
                        rows.isEmpty() ? "" : "INSERT INTO " + table + " VALUES " + rows + ";\n");
            } else {
                for (List<String> row : database.rawCells("SELECT * FROM " + table)) {
                    dump.append(
                            row.stream()
                                    .map(
                                            cell ->
                                                    cell.equals("null")
                                                            ? "NULL"
                                                            : "'" + cell.replace("'", "''") + "'")
                                    .collect(
                                            joining(
                                                    ", ",
                                                    "INSERT INTO " + table + " VALUES (",
                                                    ");\n")));
                }
            }
        }
        return dump.toString();
    }

    /** Statements that make all tables of the schema public again. */
    public static List<String> ofPostgres(TestDatabase database) throws SQLException {
        List<String> dump = new ArrayList<>();
        for (String table :
                database.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")) {
            dump.addAll(database.rows(queryForPostgres(table)));
        }
        return dump;
    }
}
