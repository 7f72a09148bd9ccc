package io.tidemark.ingest.binlog;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells the captured tables from the others, in events and in the text of statements. */
public record BinlogTables(List<String> regexes, Pattern names, boolean ignoresCase) {
    private static final String NAME = "`(?:[^`]|``)*+`|\"(?:[^\"]|\"\")*+\"|[\\w$]++";
    private static final Pattern TEXT_OR_TABLE =
            Pattern.compile(
                    "'(?:[^'\\\\]++|\\\\.)*+'|(?<first>"
                            + NAME
                            + ")(?:\\s*\\.\\s*(?<second>"
                            + NAME
                            + "))?",
                    Pattern.DOTALL);

    /** Takes regular expressions over {@code database.table}. */
    public static BinlogTables of(List<String> regexes, Connection connection) throws SQLException {
        return new BinlogTables(
                regexes,
                Pattern.compile(String.join("|", regexes)),
                Sql.holds(connection, "SELECT @@lower_case_table_names > 0"));
    }

    /** The table as the server spells it, if it is captured. */
    public Optional<TableRef> find(TableRef table) {
        return Stream.of(
                        table,
                        ignoresCase
                                ? new TableRef(
                                        table.namespace().toLowerCase(Locale.ROOT),
                                        table.name().toLowerCase(Locale.ROOT))
                                : table)
                .filter(spelt -> names.matcher(spelt.toString()).matches())
                .findFirst();
    }

    /** The captured tables that a part of a statement names. A column of such a name counts too. */
    public List<TableRef> allIn(String sql, String defaultDatabase) {
        return words(sql, defaultDatabase)
                .flatMap(table -> find(table).stream())
                .distinct()
                .toList();
    }

    /** The table with whose name a part of a statement starts, if that is captured. */
    public Optional<TableRef> atStartOf(String sql, String defaultDatabase) {
        return words(sql, defaultDatabase).findFirst().flatMap(this::find);
    }

    private static Stream<TableRef> words(String sql, String defaultDatabase) {
        return TEXT_OR_TABLE
                .matcher(sql)
                .results()
                .filter(word -> word.group(1) != null)
                .map(
                        word ->
                                word.group(2) == null
                                        ? new TableRef(defaultDatabase, unquote(word.group(1)))
                                        : new TableRef(
                                                unquote(word.group(1)), unquote(word.group(2))));
    }

    public static String unquote(String name) {
        return name.startsWith("`") || name.startsWith("\"")
                ? name.substring(1, name.length() - 1)
                : name;
    }
}
