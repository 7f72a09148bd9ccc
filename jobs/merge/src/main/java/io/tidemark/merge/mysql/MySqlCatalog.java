package io.tidemark.merge.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.mapping;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getLength;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.mirror.NativeType;
import io.tidemark.merge.jdbc.JdbcAlterations;
import io.tidemark.merge.jdbc.JdbcCatalog;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TargetLayout;
import io.tidemark.merge.table.TypeFamily;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/** MySQL's tables, types and privileges. */
public record MySqlCatalog() implements JdbcCatalog {
    /** Tells letter cases, accents and trailing spaces apart, as Flink does. */
    private static final String EXACT = "utf8mb4_0900_bin";

    private static final int MAX_TIME_PRECISION = 6;
    private static final int MAX_KEY_CHARS = 255;

    /** InnoDB's 3,072 bytes of a key at 4 to a character, less room for columns of other types. */
    private static final int ALL_KEY_CHARS = 720;

    private static final int MAX_SCALE = 30;

    /** A type may have come through a topic, so it is checked before it goes into a statement. */
    private static final Pattern NATIVE_TYPE =
            Pattern.compile(
                    "(?s)(?<type>(?<name>\\w+)(?:\\((?:[\\d,]|'(?:[^'\\\\]|''|\\\\.)*+')++\\))?(?:"
                        + " unsigned)?(?: zerofill)?)(?: CHARACTER SET (?<characters>\\w+) COLLATE"
                        + " \\w+)?");

    /** For a database, and for a table. */
    private static final Set<Integer> DENIED = Set.of(1044, 1142);

    /** For an index, and for a column on either side. */
    private static final Set<Integer> IN_FOREIGN_KEY = Set.of(1553, 1832, 1833);

    @Override
    public Connection connect(Database database, boolean ofMirror) throws SQLException {
        Map<String, String> properties =
                Map.ofEntries(
                        Map.entry("rewriteBatchedStatements", "true"),
                        Map.entry("characterEncoding", "UTF-8"),
                        // The driver escapes texts by the mode that it finds when it connects.
                        Map.entry("sessionVariables", "sql_mode=''"));
        Connection connection = database.connect(properties);
        try {
            // Without strictness, a value that does not fit would be cut short with only a warning.
            Sql.execute(
                    connection,
                    "SET sql_mode = 'ANSI_QUOTES,STRICT_ALL_TABLES,%s,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', max_sort_length = 4096, sort_buffer_size = 8388608"
                            .formatted(
                                    ofMirror
                                            ? "ALLOW_INVALID_DATES"
                                            : "NO_ZERO_DATE,NO_ZERO_IN_DATE"));
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public TableName locate(Connection connection, MergeTarget target) throws SQLException {
        String schema = target.databaseName();
        TableName table = new TableName(schema, target.table().table());
        Stream.concat(Stream.of(schema, table.table()), target.columns().stream())
                .forEach(target.database()::requireQuotable);
        if (!alterations().hasSchema(connection, schema)) {
            throw target.refusal(
                    "there is no database %s that the user may see. Run CREATE DATABASE %s; or %s;",
                    schema, quoteForUser(schema), grant(connection, target));
        }
        String query =
                "SELECT coalesce(engine, 'a view') FROM information_schema.tables WHERE"
                        + " table_schema = ? AND table_name = ?";
        String engine = Sql.text(connection, query, schema, table.table()).orElse("InnoDB");
        if (!engine.equals("InnoDB")) {
            throw target.refusal(
                    "table %s is %s, which has no transactions. Run ALTER TABLE %s.%s ENGINE ="
                            + " InnoDB;",
                    table, engine, quoteForUser(schema), quoteForUser(table.table()));
        }
        return table;
    }

    @Override
    public Optional<TargetLayout> describe(Connection connection, TableName table)
            throws SQLException {
        Object[] name = {requireNonNull(table.schema()), table.table()};
        String ofTable = " WHERE table_schema = ? AND table_name = ? ";
        Optional<String> comment = alterations().comment(connection, table);
        if (comment.isEmpty()) {
            return Optional.empty();
        }
        List<TargetColumn> columns =
                Sql.list(
                        connection,
                        """
                        SELECT column_name, concat(column_type, coalesce(concat(' CHARACTER SET ', character_set_name, ' COLLATE ', collation_name), '')), data_type,
                            is_nullable = 'NO' AND column_default IS NULL AND data_type <> 'enum' AND extra NOT LIKE '%auto_increment%' AND extra NOT LIKE '%GENERATED%',
                            generation_expression <> '',
                          CASE WHEN data_type = 'date' THEN ? ELSE coalesce(datetime_precision, numeric_scale, ?) END,
                          datetime_precision = 6
                        FROM information_schema.columns\
                        """
                                + ofTable
                                + "ORDER BY ordinal_position",
                        JdbcCatalog.columnMapper(MySqlCatalog::familyOf),
                        TargetColumn.NO_TIME,
                        TargetColumn.ALL_DIGITS,
                        name[0],
                        name[1]);
        // An index of a prefix or of an expression gets a part that no key has.
        String keyQuery =
                "SELECT index_name, if(sub_part IS NULL, coalesce(column_name, ''), '') FROM"
                        + " information_schema.statistics"
                        + ofTable
                        + "AND non_unique = 0";
        Sql.RowMapper<Map.Entry<String, String>> part =
                row -> Map.entry(row.getString(1), row.getString(2));
        Map<String, Set<String>> keys = new HashMap<>();
        for (Map.Entry<String, String> entry : Sql.list(connection, keyQuery, part, name)) {
            keys.computeIfAbsent(entry.getKey(), index -> new HashSet<>()).add(entry.getValue());
        }
        return Optional.of(
                new TargetLayout(table, columns, List.copyOf(keys.values()), comment.get()));
    }

    private static TypeFamily familyOf(String type) {
        if (type.matches("(var)?char|.*text")) {
            return TypeFamily.TEXT;
        } else if (type.matches("(tiny|small|medium|big)?int|decimal|float|double|bit|year")) {
            return TypeFamily.NUMBER;
        } else if (type.matches("date|datetime|time|timestamp")) {
            return TypeFamily.TIME;
        }
        return type.matches(".*binary|.*blob|geom.*|(multi)?(point|linestring|polygon)")
                ? TypeFamily.BINARY
                : TypeFamily.OTHER;
    }

    @Override
    public List<String> warnings(ColumnMapping mapping) {
        String warning =
                "key column '%s' ignores letter case, so keys that differ only in that become one"
                        + " row. If they can, give it the collation %s.";
        return mapping.keyColumns().stream()
                .filter(key -> key.family() == TypeFamily.TEXT && key.type().endsWith("_ci"))
                .map(key -> warning.formatted(key.name(), EXACT))
                .toList();
    }

    @Override
    public String type(RowType.RowField column, MergeTarget target) {
        LogicalType type = column.getType();
        boolean inKey = target.shape().keyNames().contains(column.getName());
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> "boolean";
            case TINYINT -> "tinyint";
            case SMALLINT -> "smallint";
            case INTEGER -> "int";
            case BIGINT -> "bigint";
            case FLOAT -> "float";
            case DOUBLE -> "double";
            case DECIMAL ->
                    "decimal(%s, %s)"
                            .formatted(getPrecision(type), Math.min(getScale(type), MAX_SCALE));
            case CHAR, VARCHAR -> inKey ? "varchar(" + keyLength(type, target) + ")" : "longtext";
            case BINARY, VARBINARY ->
                    inKey ? "varbinary(" + keyLength(type, target) + ")" : "longblob";
            case DATE -> "date";
            case TIME_WITHOUT_TIME_ZONE ->
                    "time(" + Math.max(3, Math.min(getPrecision(type), MAX_TIME_PRECISION)) + ")";
            // In UTC. MySQL's own timestamp ends in 2038.
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    "datetime(" + Math.min(getPrecision(type), MAX_TIME_PRECISION) + ")";
            default -> inKey ? "varchar(" + keyLength(type, target) + ")" : "json";
        };
    }

    /**
     * The strings of a key share its room. A declared length may take more than that of a {@code
     * STRING}.
     */
    private static int keyLength(LogicalType type, MergeTarget target) {
        Set<TypeFamily> asStrings = Set.of(TypeFamily.TEXT, TypeFamily.BINARY, TypeFamily.OTHER);
        long strings =
                target.shape().keyNames().stream()
                        .map(name -> TypeFamily.of(target.field(name).getType()).orElseThrow())
                        .filter(asStrings::contains)
                        .count();
        int share = (int) (ALL_KEY_CHARS / strings);
        int declared =
                type.isAnyOf(LogicalTypeFamily.CHARACTER_STRING, LogicalTypeFamily.BINARY_STRING)
                        ? getLength(type)
                        : Integer.MAX_VALUE;
        return Math.min(share, declared == Integer.MAX_VALUE ? MAX_KEY_CHARS : declared);
    }

    @Override
    public Map<String, String> nativeTypes(
            Connection connection, TableName table, MergeTarget target) {
        Map<String, String> types = new HashMap<>();
        target.nativeTypes()
                .forEach(
                        (column, type) -> {
                            Matcher parts = NATIVE_TYPE.matcher(type.name());
                            boolean inKey = target.shape().keyNames().contains(column);
                            // The catalog has a question mark for each character of a label that
                            // takes four bytes. A key takes no large type without a prefix.
                            if (type.product().equals(NativeType.MYSQL)
                                    && parts.matches()
                                    && !type.name().contains("?")
                                    && !(inKey && parts.group("name").matches(".*(text|blob)"))) {
                                String characters = parts.group("characters");
                                // Or a heal would write 'A', and then delete it as the old 'a'.
                                types.put(
                                        column,
                                        characters == null || !inKey
                                                ? type.name()
                                                : parts.group("type")
                                                        + " CHARACTER SET "
                                                        + characters
                                                        + " COLLATE "
                                                        + (characters.equals("utf8mb4")
                                                                ? EXACT
                                                                : characters + "_bin"));
                            }
                        });
        return types;
    }

    @Override
    public String hidden() {
        return " /*!80023 INVISIBLE */";
    }

    @Override
    public List<String> create(TableName table, String columns, String comment) {
        return List.of(
                "CREATE TABLE "
                        + table.sql()
                        + " ("
                        + columns
                        + ")"
                        + tableOptions()
                        + " COMMENT '"
                        + comment
                        + "'");
    }

    @Override
    public JdbcAlterations alterations() {
        return new MySqlAlterations();
    }

    @Override
    public OwnTypes ownTypes() {
        return new OwnTypes(
                "varchar(255)",
                "char(36) CHARACTER SET ascii",
                "datetime(6)",
                "longtext",
                "json",
                "bigint AUTO_INCREMENT /*!80023 INVISIBLE */");
    }

    @Override
    public String quoteForUser(String identifier) {
        return '`' + identifier.replace("`", "``") + '`';
    }

    @Override
    public String tableOptions() {
        return " ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE " + EXACT;
    }

    @Override
    public String comment(TableName table, String comment) {
        return "ALTER TABLE " + table.sql() + " COMMENT '" + comment + "'";
    }

    @Override
    public String dropPrimaryKey(String constraint) {
        return "DROP PRIMARY KEY";
    }

    @Override
    public String dropNotNull(TargetColumn column) {
        return "MODIFY COLUMN " + Sql.quote(column.name()) + " " + column.type() + " NULL";
    }

    @Override
    public boolean forbidsAlter(SQLException failure) {
        return DENIED.contains(failure.getErrorCode())
                || IN_FOREIGN_KEY.contains(failure.getErrorCode());
    }

    @Override
    public boolean demandsKey(Connection connection, TableName table) throws SQLException {
        return Sql.holds(connection, "SELECT @@sql_require_primary_key");
    }

    @Override
    public boolean tryLockSetup(Connection connection) throws SQLException {
        // A frozen holder loses its session, and with it the lock.
        Sql.execute(connection, "SET wait_timeout = 60");
        return Sql.holds(connection, "SELECT get_lock('tidemark tables', 0)");
    }

    @Override
    public Optional<String> grantFor(
            SQLException failure, Connection connection, MergeTarget target) throws SQLException {
        return DENIED.contains(failure.getErrorCode())
                ? Optional.of(grant(connection, target))
                : Optional.empty();
    }

    private String grant(Connection connection, MergeTarget target) throws SQLException {
        String user = Sql.text(connection, "SELECT current_user()").orElseThrow();
        int at = user.lastIndexOf('@');
        return "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, DROP, INDEX, CREATE VIEW, CREATE TEMPORARY TABLES ON %s.* TO %s@%s"
                .formatted(
                        quoteForUser(target.databaseName()),
                        quoteForUser(user.substring(0, at)),
                        quoteForUser(user.substring(at + 1)));
    }
}
