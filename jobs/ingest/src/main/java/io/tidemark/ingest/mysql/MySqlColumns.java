package io.tidemark.ingest.mysql;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.mirror.NativeType;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.ExactColumn;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/** Maps MySQL's types. */
public final class MySqlColumns {
    private static final String QUERY =
            """
            SELECT column_name, column_type, data_type, coalesce(datetime_precision, numeric_precision), numeric_scale, collation_name, character_set_name
            FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position
            """;

    private MySqlColumns() {}

    /** Such a value is read as MySQL stores it: four bytes of its SRID, and then its WKB. */
    public static boolean isGeometry(String kind) {
        return kind.matches("(?i)geom\\w+|(multi)?(point|linestring|polygon)");
    }

    static List<SourceColumn> of(Connection connection, TableRef table) throws SQLException {
        return Sql.list(connection, QUERY, MySqlColumns::column, table.namespace(), table.name());
    }

    static List<ExactColumn> exact(Connection connection, TableRef table) throws SQLException {
        return Sql.list(
                connection,
                QUERY,
                row -> {
                    SourceColumn column = column(row);
                    String collation = row.getString(6);
                    String type =
                            column.sqlType()
                                    + (collation == null
                                            ? ""
                                            : " CHARACTER SET "
                                                    + row.getString(7)
                                                    + " COLLATE "
                                                    + collation);
                    return new ExactColumn(
                            column.unbounded()
                                    ? column.declaredAs(VarCharType.STRING_TYPE)
                                    : column,
                            new NativeType(NativeType.MYSQL, type, false, List.of()),
                            "",
                            false);
                },
                table.namespace(),
                table.name());
    }

    /** Only a default that is a constant tells. */
    static Optional<String> fill(
            Connection connection, TableRef table, SourceColumn column, CaptureDialect dialect)
            throws SQLException {
        boolean constant =
                Sql.holds(
                        connection,
                        "SELECT column_default IS NOT NULL AND extra NOT LIKE '%GENERATED%' FROM"
                            + " information_schema.columns WHERE table_schema = ? AND table_name ="
                            + " ? AND column_name = ?",
                        table.namespace(),
                        table.name(),
                        column.name());
        return !constant
                ? Optional.empty()
                : Sql.text(
                        connection,
                        "SELECT "
                                + column.select()
                                        .apply("DEFAULT(" + dialect.quote(column.name()) + ")")
                                + " FROM "
                                + dialect.sql(table)
                                + " LIMIT 1");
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
        return switch (isGeometry(kind) ? "blob" : kind) {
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
        return switch (isGeometry(kind) ? "blob" : kind) {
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
