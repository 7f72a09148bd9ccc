package io.tidemark.ingest.mysql;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.DecimalType;
import org.jspecify.annotations.Nullable;

/** Maps MySQL's types. */
final class MySqlColumns {
    private static final String QUERY =
            """
            SELECT column_name, column_type, data_type, coalesce(datetime_precision, numeric_precision), numeric_scale, collation_name
            FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position
            """;

    private MySqlColumns() {}

    static List<SourceColumn> of(Connection connection, TableRef table) throws SQLException {
        return Sql.list(connection, QUERY, MySqlColumns::column, table.namespace(), table.name());
    }

    private static SourceColumn column(ResultSet row) throws SQLException {
        String sqlType = row.getString(2);
        String kind = row.getString(3);
        int precision = row.getInt(4);
        int scale = row.getInt(5);
        String collation = row.getString(6);
        boolean unsigned =
                kind.equals("bit") || (collation == null && sqlType.contains("unsigned"));
        DataType type = typeOf(kind, unsigned, precision, scale);
        String integer = unsigned ? "UNSIGNED" : "SIGNED";
        return new SourceColumn(
                row.getString(1),
                sqlType,
                type == null ? null : type.getLogicalType(),
                kind.equals("decimal") && precision > DecimalType.MAX_PRECISION,
                column -> select(kind, column),
                switch (kind) {
                    case "tinyint", "smallint", "mediumint", "int", "bigint", "year", "bit" ->
                            "CAST(? AS " + integer + ")";
                    case "decimal" -> "CAST(? AS DECIMAL(" + precision + ", " + scale + "))";
                    case "float", "double" -> "CAST(? AS DOUBLE)";
                    case "binary", "varbinary" -> "from_base64(?)";
                    // An enum sorts by the number of its value.
                    case "enum" -> sqlType.replaceFirst("enum\\(", "field(?, ");
                    default -> "?";
                },
                switch (kind) {
                    case "tinyint", "smallint", "mediumint", "int" ->
                            unsigned ? "BIGINT UNSIGNED" : "BIGINT";
                    case "binary", "varbinary" -> "BLOB";
                    default -> collation == null ? sqlType : "TEXT COLLATE " + collation;
                });
    }

    private static String select(String kind, String column) {
        return switch (kind) {
            // Without ZEROFILL's zeros, and with all digits of a FLOAT.
            case "tinyint", "smallint", "mediumint", "int", "bigint", "year", "bit" ->
                    column + " + 0";
            case "float", "double" -> "CAST(" + column + " + 0e0 AS CHAR)";
            case "date", "time", "datetime", "timestamp" -> "CAST(" + column + " AS CHAR)";
            case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" ->
                    "replace(to_base64(" + column + "), char(10 USING ascii), '')";
            default -> column;
        };
    }

    private static @Nullable DataType typeOf(
            String kind, boolean unsigned, int precision, int scale) {
        return switch (kind) {
            case "tinyint" -> unsigned ? DataTypes.SMALLINT() : DataTypes.TINYINT();
            case "smallint" -> unsigned ? DataTypes.INT() : DataTypes.SMALLINT();
            case "year" -> DataTypes.SMALLINT();
            case "mediumint" -> DataTypes.INT();
            case "int" -> unsigned ? DataTypes.BIGINT() : DataTypes.INT();
            case "bigint" -> unsigned ? DataTypes.DECIMAL(20, 0) : DataTypes.BIGINT();
            case "bit" ->
                    precision == 1
                            ? DataTypes.BOOLEAN()
                            : precision < Long.SIZE ? DataTypes.BIGINT() : DataTypes.DECIMAL(20, 0);
            case "decimal" ->
                    DataTypes.DECIMAL(Math.min(precision, DecimalType.MAX_PRECISION), scale);
            case "float" -> DataTypes.FLOAT();
            case "double" -> DataTypes.DOUBLE();
            case "char",
                    "varchar",
                    "tinytext",
                    "text",
                    "mediumtext",
                    "longtext",
                    "enum",
                    "set",
                    "json" ->
                    DataTypes.STRING();
            case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" ->
                    DataTypes.BYTES();
            case "date" -> DataTypes.DATE();
            case "time" -> DataTypes.TIME(3);
            case "datetime" -> DataTypes.TIMESTAMP(precision);
            case "timestamp" -> DataTypes.TIMESTAMP_LTZ(precision);
            default -> null;
        };
    }
}
