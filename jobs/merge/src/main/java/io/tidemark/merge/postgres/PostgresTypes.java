package io.tidemark.merge.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.mirror.NativeType;
import io.tidemark.merge.table.MergeTarget;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Gives a column the type that it has in another PostgreSQL. An enum is created beside the table.
 * Any other type that is not built in is kept if this database has one of that name.
 */
final class PostgresTypes {
    /** A type may have come through a topic, so it is checked before it goes into a statement. */
    private static final Pattern TYPE =
            Pattern.compile("(?:\"(?:[^\"]|\"\")++\"|[\\w. ]|\\([\\w, -]*+\\)|\\[])++");

    private PostgresTypes() {}

    static Map<String, String> of(Connection connection, TableName table, MergeTarget target)
            throws SQLException {
        Map<String, String> types = new HashMap<>();
        for (Map.Entry<String, NativeType> column : target.nativeTypes().entrySet()) {
            NativeType type = column.getValue();
            if (!isOurs(type)) {
                // No DECIMAL of Flink's holds all the digits of MySQL's.
                if (type.name().startsWith("decimal")
                        && target.field(column.getKey())
                                .getType()
                                .is(LogicalTypeFamily.CHARACTER_STRING)) {
                    types.put(column.getKey(), "numeric");
                }
            } else if (!type.labels().isEmpty()) {
                types.put(column.getKey(), beside(table, type));
            } else if (!type.custom()
                    || isKnown(
                            connection,
                            type,
                            target.shape().keyNames().contains(column.getKey()))) {
                types.put(column.getKey(), type.name());
            }
        }
        return types;
    }

    private static boolean isOurs(NativeType type) {
        return type.product().equals(NativeType.POSTGRESQL) && TYPE.matcher(type.name()).matches();
    }

    /**
     * Two texts of such a key may be equal, as in {@code citext}, and a heal would delete the row
     * that it has just written.
     */
    private static boolean isKnown(Connection connection, NativeType type, boolean inKey)
            throws SQLException {
        return !inKey && Sql.holds(connection, "SELECT to_regtype(?) IS NOT NULL", type.name());
    }

    private static String beside(TableName table, NativeType type) {
        return Sql.quote(requireNonNull(table.schema())) + "." + type.name();
    }

    static void createEnums(Connection connection, TableName table, MergeTarget target)
            throws SQLException {
        for (NativeType type : target.nativeTypes().values()) {
            if (isOurs(type) && !type.labels().isEmpty()) {
                createEnum(
                        connection, beside(table, type).replaceFirst("\\[]$", ""), type.labels());
            }
        }
    }

    private static void createEnum(Connection connection, String name, List<String> labels)
            throws SQLException {
        if (!Sql.holds(
                connection, "SELECT typtype = 'e' FROM pg_type WHERE oid = to_regtype(?)", name)) {
            Sql.execute(
                    connection,
                    "CREATE TYPE %s AS ENUM (%s)"
                            .formatted(
                                    name,
                                    labels.stream()
                                            .map(PostgresAlterations::literal)
                                            .collect(joining(", "))));
            return;
        }
        List<String> known =
                Sql.texts(
                        connection,
                        "SELECT enumlabel FROM pg_enum WHERE enumtypid = to_regtype(?)",
                        name);
        // From the last, so that each label's successor is there.
        for (int i = labels.size() - 1; i >= 0; i--) {
            if (!known.contains(labels.get(i))) {
                Sql.execute(
                        connection,
                        "ALTER TYPE %s ADD VALUE IF NOT EXISTS %s%s"
                                .formatted(
                                        name,
                                        PostgresAlterations.literal(labels.get(i)),
                                        i + 1 < labels.size()
                                                ? " BEFORE "
                                                        + PostgresAlterations.literal(
                                                                labels.get(i + 1))
                                                : ""));
            }
        }
    }
}
