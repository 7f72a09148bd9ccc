package io.tidemark.ingest.binlog;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableChoice;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells the captured tables from the others, in events and in the text of statements.
 *
 * @param database that of the first table
 */
public record BinlogTables(Pattern names, String database, boolean ignoresCase) {
    private static final String NAME = "`(?:[^`]|``)*+`|\"(?:[^\"]|\"\")*+\"|[\\w$]++";
    private static final Pattern TEXT_OR_TABLE =
            Pattern.compile(
                    "'(?:[^'\\\\]++|\\\\.)*+'|(?<first>"
                            + NAME
                            + ")(?:\\s*\\.\\s*(?<second>"
                            + NAME
                            + "))?",
                    Pattern.DOTALL);

    public static BinlogTables of(CaptureSpec capture, Connection connection) throws SQLException {
        List<TableRef> found = new TableChecks(capture, connection).find();
        String regex =
                capture.tables().isPattern()
                        ? capture.tables().regex(capture.dialect().defaultNamespace(connection))
                        : TableChoice.literal(found.get(0).toString());
        return new BinlogTables(
                Pattern.compile(regex),
                found.get(0).namespace(),
                Sql.holds(connection, "SELECT @@lower_case_table_names > 0"));
    }

    public boolean contains(TableRef table) {
        String name = table.toString();
        return names.matcher(name).matches()
                || (ignoresCase && names.matcher(name.toLowerCase(Locale.ROOT)).matches());
    }

    /**
     * The first captured table that a part of a statement names. A column of that name counts too.
     */
    public Optional<TableRef> firstIn(String sql, String defaultDatabase) {
        for (Matcher word = TEXT_OR_TABLE.matcher(sql); word.find(); ) {
            String first = word.group("first");
            String second = word.group("second");
            if (first != null) {
                TableRef table =
                        second == null
                                ? new TableRef(defaultDatabase, unquote(first))
                                : new TableRef(unquote(first), unquote(second));
                if (contains(table)) {
                    return Optional.of(table);
                }
            }
        }
        return Optional.empty();
    }

    public static String unquote(String name) {
        return name.startsWith("`") || name.startsWith("\"")
                ? name.substring(1, name.length() - 1)
                : name;
    }
}
