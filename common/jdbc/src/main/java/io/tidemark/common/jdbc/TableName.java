package io.tidemark.common.jdbc;

import io.tidemark.common.connector.DeclaredTable;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.jspecify.annotations.Nullable;

/**
 * A table's name, split at its first dot. Both parts are taken exactly as they are written. {@link
 * #resolve} and {@link #sql} are for PostgreSQL only.
 *
 * @param schema null for the first schema of the search path that has the table
 */
public record TableName(@Nullable String schema, String table) implements Serializable {
    public static final ConfigOption<String> OPTION =
            ConfigOptions.key("table-name")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "`table` or `schema.table`, in its exact letter case. The table is"
                                    + " created if it is missing. Required.");

    public static TableName of(DeclaredTable declared) {
        String name = declared.require(OPTION);
        int dot = name.indexOf('.');
        return dot < 0
                ? new TableName(null, name)
                : new TableName(name.substring(0, dot), name.substring(dot + 1));
    }

    /** Another table in the same schema. */
    public TableName sibling(String name) {
        return new TableName(schema, name);
    }

    /** This name with its schema, if the table exists. */
    public Optional<TableName> resolve(Connection connection) throws SQLException {
        return Sql.first(
                connection,
                "SELECT n.nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
                        + " WHERE c.oid = to_regclass(?)",
                row -> new TableName(row.getString(1), table),
                sql());
    }

    public String sql() {
        return (schema == null ? "" : Sql.quote(schema) + ".") + Sql.quote(table);
    }

    @Override
    public String toString() {
        return (schema == null ? "" : schema + ".") + table;
    }
}
