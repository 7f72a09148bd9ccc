package io.tidemark.ingest.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.ingest.table.Condition;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Reads a query by COPY, the one way in which the driver holds a single row at a time. */
final class CopyText {
    private static final Pattern QUOTED_OR_PARAMETER = Pattern.compile("\"[^\"]*\"|'[^']*'|\\?");

    private CopyText() {}

    static boolean stream(
            Connection connection, Condition query, Predicate<List<@Nullable String>> reader)
            throws SQLException {
        PGConnection driver = connection.unwrap(PGConnection.class);
        CopyOut copy =
                driver.getCopyAPI().copyOut("COPY (" + withLiterals(query, driver) + ") TO STDOUT");
        for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
            if (!reader.test(cells(line))) {
                connection.abort(Runnable::run);
                return false;
            }
        }
        return true;
    }

    /** COPY takes no parameters. */
    private static String withLiterals(Condition query, PGConnection driver) throws SQLException {
        Iterator<String> values = query.values().iterator();
        StringBuilder sql = new StringBuilder();
        Matcher token = QUOTED_OR_PARAMETER.matcher(query.sql());
        while (token.find()) {
            token.appendReplacement(sql, "");
            sql.append(
                    token.group().equals("?")
                            ? "'" + driver.escapeLiteral(values.next()) + "'"
                            : token.group());
        }
        return token.appendTail(sql).toString();
    }

    /** A tab or the line's end follows each cell. Escapes are undone in place. */
    static List<@Nullable String> cells(byte[] line) {
        List<@Nullable String> cells = new ArrayList<>();
        int length = 0;
        boolean isNull = false;
        for (int at = 0; at < line.length; at++) {
            byte next = line[at];
            if (next == '\t' || next == '\n') {
                cells.add(isNull ? null : new String(line, 0, length, UTF_8));
                length = 0;
                isNull = false;
            } else if (next == '\\') {
                byte escaped = line[++at];
                int control = "btnvfr".indexOf(escaped);
                isNull = escaped == 'N';
                line[length++] = control < 0 ? escaped : (byte) ('\b' + control);
            } else {
                line[length++] = next;
            }
        }
        return cells;
    }
}
