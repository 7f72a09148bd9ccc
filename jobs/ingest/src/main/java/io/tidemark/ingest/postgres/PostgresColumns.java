package io.tidemark.ingest.postgres;

import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.SourceColumn;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.DecimalType;
import org.jspecify.annotations.Nullable;

/** Maps PostgreSQL's types. A domain counts as the type that it restricts. */
final class PostgresColumns {
    private static final String QUERY =
            """
            SELECT attname, format_type(atttypid, atttypmod), format_type(base.oid, -1), base.typcategory = 'A',
              CASE WHEN item.typtype IN ('e', 'r') THEN 'text' ELSE item.typname END, greatest(atttypmod, own.typtypmod)
            FROM pg_attribute JOIN pg_type own ON own.oid = atttypid
            JOIN pg_type base ON base.oid = CASE own.typtype WHEN 'd' THEN own.typbasetype ELSE own.oid END
            JOIN pg_type item ON item.oid = CASE base.typcategory WHEN 'A' THEN base.typelem ELSE base.oid END
            WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum
            """;

    /** What a numeric's modifier counts from. */
    private static final int HEADER = 4;

    private PostgresColumns() {}

    static List<SourceColumn> of(Connection connection, String table) throws SQLException {
        return Sql.list(connection, QUERY, PostgresColumns::column, table);
    }

    private static SourceColumn column(ResultSet row) throws SQLException {
        String plainType = row.getString(3);
        boolean array = row.getBoolean(4);
        String item = row.getString(5);
        int modifier = row.getInt(6);
        DataType type = typeOf(item, modifier);
        if (array && type != null) {
            type = item.equals("bytea") || item.startsWith("json") ? null : DataTypes.ARRAY(type);
        }
        return new SourceColumn(
                row.getString(1),
                row.getString(2),
                type == null ? null : type.getLogicalType(),
                item.equals("numeric") && decimal(modifier) == null,
                column -> array ? "to_json(" + column + ")" : select(item, column),
                item.equals("bytea") ? "decode(?, 'base64')" : "CAST(? AS " + plainType + ")",
                !array && item.matches("int[24]") ? "bigint" : plainType);
    }

    private static String select(String type, String column) {
        return switch (type) {
            case "bool" -> column + "::text";
            // The shortest text of a real would be another number as a DOUBLE.
            case "float4" -> column + "::float8";
            case "bytea" -> "replace(encode(" + column + ", 'base64'), chr(10), '')";
            default -> column;
        };
    }

    private static @Nullable DataType typeOf(String type, int modifier) {
        int precision = modifier < 0 ? 6 : modifier;
        return switch (type) {
            case "bool" -> DataTypes.BOOLEAN();
            case "int2" -> DataTypes.SMALLINT();
            case "int4" -> DataTypes.INT();
            case "int8", "oid" -> DataTypes.BIGINT();
            case "numeric" -> requireNonNullElse(decimal(modifier), DataTypes.DECIMAL(38, 18));
            case "float4" -> DataTypes.FLOAT();
            case "float8" -> DataTypes.DOUBLE();
            case "text",
                    "varchar",
                    "bpchar",
                    "citext",
                    "uuid",
                    "json",
                    "jsonb",
                    "xml",
                    "inet",
                    "cidr",
                    "macaddr",
                    "macaddr8",
                    "ltree" ->
                    DataTypes.STRING();
            case "bytea" -> DataTypes.BYTES();
            case "date" -> DataTypes.DATE();
            case "time" -> DataTypes.TIME(3);
            case "timestamp" -> DataTypes.TIMESTAMP(precision);
            case "timestamptz" -> DataTypes.TIMESTAMP_LTZ(precision);
            default -> null;
        };
    }

    private static @Nullable DataType decimal(int modifier) {
        int precision = (modifier - HEADER) >> 16;
        int scale = (modifier - HEADER) & 0xffff;
        return modifier < HEADER || precision > DecimalType.MAX_PRECISION || scale > precision
                ? null
                : DataTypes.DECIMAL(precision, scale);
    }
}
