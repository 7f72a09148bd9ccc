package io.tidemark.ingest.postgres;

import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.mirror.NativeType;
import io.tidemark.ingest.table.ExactColumn;
import io.tidemark.ingest.table.SourceColumn;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.DecimalType;
import org.jspecify.annotations.Nullable;

/** Maps PostgreSQL's types. A domain counts as the type that it restricts. */
final class PostgresColumns {
    private static final String QUERY =
            """
            WITH RECURSIVE typed(attnum, type, modifier) AS (
              SELECT attnum, atttypid, atttypmod FROM pg_attribute
              WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped
              UNION ALL SELECT attnum, typbasetype, greatest(modifier, typtypmod)
              FROM typed JOIN pg_type t ON t.oid = type WHERE typtype = 'd')
            SELECT attname, format_type(atttypid, atttypmod), format_type(base.oid, -1), base.typcategory = 'A',
              CASE WHEN item.typtype IN ('e', 'r') THEN 'text' ELSE item.typname END, modifier,
              CASE WHEN item.typtype = 'e' THEN quote_ident(item.typname) || repeat('[]', (item.oid <> base.oid)::int)
                ELSE format_type(base.oid, modifier) END,
              item.typnamespace <> 'pg_catalog'::regnamespace,
              CASE WHEN item.typtype = 'e' THEN
                ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = item.oid ORDER BY enumsortorder) END,
              concat(attrelid, ' ', attnum),
              attgenerated = 'v' OR attgenerated = 's' AND current_setting('server_version_num')::int < 180000
            FROM typed JOIN pg_attribute USING (attnum)
            JOIN pg_type base ON base.oid = type AND base.typtype <> 'd'
            JOIN pg_type item ON item.oid = CASE base.typcategory WHEN 'A' THEN base.typelem ELSE base.oid END
            WHERE attrelid = to_regclass(?) ORDER BY attnum
            """;

    /** What a numeric's modifier counts from. */
    private static final int HEADER = 4;

    private PostgresColumns() {}

    static List<SourceColumn> of(Connection connection, String table) throws SQLException {
        return Sql.list(connection, QUERY, row -> column(row, false), table, table);
    }

    static List<ExactColumn> exact(Connection connection, String table) throws SQLException {
        return Sql.list(
                connection,
                QUERY,
                row -> {
                    java.sql.Array labels = row.getArray(9);
                    return new ExactColumn(
                            column(row, true),
                            new NativeType(
                                    NativeType.POSTGRESQL,
                                    row.getString(7),
                                    row.getBoolean(8),
                                    labels == null
                                            ? List.of()
                                            : List.of((String[]) labels.getArray())),
                            row.getString(10),
                            row.getBoolean(11));
                },
                table,
                table);
    }

    /**
     * A type that Flink lacks is read as its text. For {@code exact} values, so is one that Flink
     * would cut.
     */
    private static SourceColumn column(ResultSet row, boolean exact) throws SQLException {
        String plainType = row.getString(3);
        boolean array = row.getBoolean(4);
        String item = row.getString(5);
        int modifier = row.getInt(6);
        boolean unbounded = item.equals("numeric") && decimal(modifier) == null;
        DataType known = typeOf(item, modifier);
        boolean asText =
                known == null
                        || (exact && (array || unbounded))
                        || (array && (item.equals("bytea") || item.startsWith("json")));
        DataType type =
                known == null || asText
                        ? DataTypes.STRING()
                        : array ? DataTypes.ARRAY(known) : known;
        return new SourceColumn(
                row.getString(1),
                row.getString(2),
                type.getLogicalType(),
                unbounded && !asText,
                column ->
                        asText || (exact && item.equals("float4"))
                                ? column
                                : array ? "to_json(" + column + ")" : select(item, column),
                item.equals("bytea") && !array
                        ? "decode(?, 'base64')"
                        : "CAST(? AS " + plainType + ")",
                !array && item.matches("int[24]") ? "bigint" : plainType);
    }

    /** A rewrite of the table puts the value into each row, and takes it out of the catalog. */
    static Optional<String> fill(Connection connection, String table, SourceColumn column)
            throws SQLException {
        Optional<String> stored =
                Sql.text(
                        connection,
                        "SELECT (attmissingval::text::text[])[1] FROM pg_attribute WHERE attrelid ="
                                + " to_regclass(?) AND attname = ? AND atthasmissing",
                        table,
                        column.name());
        return stored.isEmpty()
                ? stored
                : Sql.text(
                        connection,
                        "SELECT "
                                + column.select().apply("v")
                                + " FROM (SELECT CAST(? AS "
                                + column.copyType()
                                + ") v) fill",
                        stored.get());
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
