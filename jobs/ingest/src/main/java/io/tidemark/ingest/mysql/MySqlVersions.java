package io.tidemark.ingest.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Notices DDL on any of many tables, with four queries for each database. */
final class MySqlVersions {
    private static final List<String> BY_TABLE =
            List.of(
                    "SELECT table_name, column_name, column_type, collation_name FROM"
                            + " information_schema.columns WHERE table_schema = ? ORDER BY"
                            + " ordinal_position",
                    "SELECT table_name, column_name FROM information_schema.statistics WHERE"
                            + " table_schema = ? AND index_name = 'PRIMARY' ORDER BY seq_in_index");

    /** A foreign key anywhere may cascade into a table, by way of its parents. */
    private static final String OF_SERVER =
            "SELECT concat_ws(' ', @@server_uuid, sum(crc32(concat_ws(' ', id, for_name, ref_name,"
                    + " type)))) FROM information_schema.innodb_foreign";

    private static final Pattern PARTITION = Pattern.compile("(?i)#p#.*");

    private MySqlVersions() {}

    static Map<TableRef, String> of(Connection connection, List<TableRef> tables)
            throws SQLException {
        String server = Sql.text(connection, OF_SERVER).orElse("");
        Map<TableRef, StringBuilder> facts = new HashMap<>();
        Map<String, StringBuilder> files = new HashMap<>();
        for (String database : tables.stream().map(TableRef::namespace).distinct().toList()) {
            for (String query : BY_TABLE) {
                for (List<@Nullable String> row :
                        Sql.list(connection, query, Sql::cells, database)) {
                    facts.computeIfAbsent(
                                    new TableRef(database, requireNonNull(row.get(0))),
                                    unused -> new StringBuilder())
                            .append(row);
                }
            }
            for (List<@Nullable String> row : InnoDb.tablesIn(connection, database)) {
                files.computeIfAbsent(
                                plain(
                                        PARTITION
                                                .matcher(requireNonNull(row.get(0)))
                                                .replaceFirst("")
                                                .replaceAll("@00..", "")),
                                unused -> new StringBuilder())
                        .append(row);
            }
        }
        return tables.stream()
                .filter(facts::containsKey)
                .collect(
                        toMap(
                                table -> table,
                                table ->
                                        UUID.nameUUIDFromBytes(
                                                        (server
                                                                        + facts.get(table)
                                                                        + files.get(
                                                                                plain(
                                                                                        table
                                                                                                .toString())))
                                                                .getBytes(UTF_8))
                                                .toString()));
    }

    /** InnoDB encodes other characters. Two tables that share a name here cost only a review. */
    private static String plain(String name) {
        return name.replaceAll("\\W", "").toLowerCase(Locale.ROOT);
    }
}
