package io.tidemark.merge.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.merge.jdbc.JdbcAlterations;
import io.tidemark.merge.store.TargetSchema;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** A mirror's tables in MySQL. */
record MySqlAlterations() implements JdbcAlterations {
    private static final int LONGEST_NAME = 64;

    @Override
    public String defaultSchema(Connection connection) throws SQLException {
        return connection.getCatalog();
    }

    @Override
    public boolean hasSchema(Connection connection, String schema) throws SQLException {
        return Sql.holds(
                connection,
                "SELECT true FROM information_schema.schemata WHERE schema_name = ?",
                schema);
    }

    @Override
    public TargetSchema.NameRules nameRules(Connection connection) throws SQLException {
        return new TargetSchema.NameRules(
                LONGEST_NAME,
                false,
                Sql.holds(connection, "SELECT @@lower_case_table_names > 0"),
                true);
    }

    @Override
    public Optional<String> origin(Connection connection, String schema) throws SQLException {
        return Sql.first(
                connection,
                "SHOW GLOBAL VARIABLES LIKE 'server_uuid'",
                row -> MirrorTable.Load.origin(row.getString(2), "", schema));
    }

    @Override
    public Optional<String> comment(Connection connection, TableName table) throws SQLException {
        return Sql.text(
                connection,
                "SELECT table_comment FROM information_schema.tables WHERE table_schema = ? AND"
                        + " table_name = ?",
                requireNonNull(table.schema()),
                table.table());
    }

    @Override
    public List<Map.Entry<String, String>> types(Connection connection, TableName table)
            throws SQLException {
        return Sql.list(
                connection,
                "SELECT column_name, concat(column_type, coalesce(concat(' CHARACTER SET ',"
                    + " character_set_name, ' COLLATE ', collation_name), '')) FROM"
                    + " information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER"
                    + " BY ordinal_position",
                row -> Map.entry(row.getString(1), row.getString(2)),
                requireNonNull(table.schema()),
                table.table());
    }

    /**
     * A large type takes only an expression, and no other statement is as quick as one with a
     * literal.
     */
    @Override
    public String constant(String text, LogicalType declared, String type) {
        String literal;
        if (declared.is(LogicalTypeFamily.BINARY_STRING)) {
            literal = "x'" + HexFormat.of().formatHex(Base64.getDecoder().decode(text)) + "'";
        } else if (declared.is(LogicalTypeRoot.BOOLEAN)) {
            literal = text.equals("true") ? "1" : "0";
        } else if (type.startsWith("bit")) {
            literal = new BigInteger(text).toString();
        } else {
            String value =
                    TableShape.isTimestamp(declared) ? StringUtils.removeEnd(text, "Z") : text;
            literal =
                    "'" + value.replace("\\", "\\\\").replace("'", "''").replace("\0", "\\0") + "'";
        }
        if (!type.matches("(?s)\\w*(text|blob|json)\\b.*")) {
            return literal;
        }
        // The server stores an expression as text, and misreads quotes and backslashes in it.
        return declared.is(LogicalTypeFamily.BINARY_STRING) || text.matches("[\\w .,:{}\\[\\]-]*")
                ? "(" + literal + ")"
                : "(CONVERT(unhex('"
                        + HexFormat.of().formatHex(text.getBytes(UTF_8))
                        + "') USING utf8mb4))";
    }

    @Override
    public String retype(String column, String type, boolean required, String byDefault) {
        return "MODIFY COLUMN "
                + column
                + " "
                + type
                + (required ? " NOT NULL" : " NULL")
                + (byDefault.isEmpty() ? "" : " DEFAULT " + byDefault);
    }

    @Override
    public String copy(String table, String copy) {
        return "CREATE TABLE "
                + copy
                + " (tidemark_row bigint AUTO_INCREMENT /*!80023 INVISIBLE */ PRIMARY KEY) AS"
                + " SELECT * FROM "
                + table;
    }

    @Override
    public boolean renamesAcrossSchemas() {
        return true;
    }
}
