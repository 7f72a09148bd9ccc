package io.tidemark.merge.postgres;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.merge.jdbc.JdbcAlterations;
import io.tidemark.merge.store.TargetSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** A mirror's tables in PostgreSQL. */
record PostgresAlterations() implements JdbcAlterations {
    private static final int LONGEST_NAME_BYTES = 63;

    @Override
    public String defaultSchema(Connection connection) throws SQLException {
        return Sql.text(connection, "SELECT coalesce(current_schema(), 'public')").orElseThrow();
    }

    @Override
    public boolean hasSchema(Connection connection, String schema) throws SQLException {
        return Sql.holds(connection, "SELECT true FROM pg_namespace WHERE nspname = ?", schema);
    }

    @Override
    public TargetSchema.NameRules nameRules(Connection connection) {
        return new TargetSchema.NameRules(LONGEST_NAME_BYTES, true, false, false);
    }

    @Override
    public Optional<String> origin(Connection connection, String schema) throws SQLException {
        if (!Sql.holds(
                connection, "SELECT has_function_privilege('pg_control_system()', 'EXECUTE')")) {
            return Optional.empty();
        }
        return Sql.first(
                connection,
                "SELECT system_identifier, oid FROM pg_database, pg_control_system() WHERE datname"
                        + " = current_database()",
                row -> MirrorTable.Load.origin(row.getString(1), row.getString(2), schema));
    }

    @Override
    public Optional<String> comment(Connection connection, TableName table) throws SQLException {
        return Sql.text(
                connection,
                "SELECT coalesce(obj_description(oid, 'pg_class'), '') FROM pg_class WHERE oid ="
                        + " to_regclass(?)",
                table.sql());
    }

    @Override
    public List<Map.Entry<String, String>> types(Connection connection, TableName table)
            throws SQLException {
        return Sql.list(
                connection,
                "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid"
                        + " = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
                row -> Map.entry(row.getString(1), row.getString(2)),
                table.sql());
    }

    @Override
    public String constant(String text, LogicalType declared, String type) {
        return declared.is(LogicalTypeFamily.BINARY_STRING)
                ? "decode(" + literal(text) + ", 'base64')"
                : literal(text);
    }

    static String literal(String text) {
        return (text.contains("\\") ? "E'" : "'")
                + text.replace("\\", "\\\\").replace("'", "''")
                + "'";
    }

    /** Any type can be reached by way of text, but a float's text is another number as a double. */
    @Override
    public String retype(String column, String type, boolean required, String byDefault) {
        String value = type.equals("double precision") ? column : "CAST(" + column + " AS text)";
        return byDefault.isEmpty()
                ? "ALTER COLUMN %1$s TYPE %2$s USING CAST(%3$s AS %2$s)"
                        .formatted(column, type, value)
                : "ALTER COLUMN %1$s DROP DEFAULT, %2$s, ALTER COLUMN %1$s SET DEFAULT %3$s"
                        .formatted(column, retype(column, type, required, ""), byDefault);
    }

    @Override
    public String copy(String table, String copy) {
        return "CREATE TABLE " + copy + " AS SELECT * FROM " + table;
    }

    @Override
    public boolean renamesAcrossSchemas() {
        return false;
    }
}
