package io.tidemark.ingest.mysql;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The foreign keys that change a table's rows with no word in the log: its own, and its parents'.
 */
public record Cascades(List<ForeignKey> keys) {
    private static final String QUERY =
            """
            SELECT ref_name, type, ref_col_name
            FROM information_schema.innodb_foreign JOIN information_schema.innodb_foreign_cols USING (id)
            WHERE type & 15 > 0 AND regexp_like(for_name, ?, 'i')
            """;

    /** InnoDB's bits for CASCADE and SET NULL. */
    private static final int ON_DELETE = 1 | 2;

    private static final int ON_UPDATE = 4 | 8;

    /**
     * One column of a key.
     *
     * @param parent as InnoDB spells it
     * @param column the place of the column that it refers to, or -1 if the user may not see that
     */
    public record ForeignKey(String parent, boolean onDelete, boolean onUpdate, int column) {}

    public static Cascades into(Connection connection, TableRef table) throws SQLException {
        record Found(String parent, int type, String column) {}
        List<ForeignKey> keys = new ArrayList<>();
        Set<String> visited = new HashSet<>();
        for (Deque<String> due = new ArrayDeque<>(List.of(InnoDb.asFileName(table)));
                !due.isEmpty(); ) {
            for (Found key :
                    Sql.list(
                            connection,
                            QUERY,
                            row -> new Found(row.getString(1), row.getInt(2), row.getString(3)),
                            "^" + due.remove() + "$")) {
                String[] names = key.parent.split("/", 2);
                int column =
                        Sql.first(
                                        connection,
                                        "SELECT ordinal_position - 1 FROM"
                                            + " information_schema.columns WHERE table_schema = ?"
                                            + " AND table_name = ? AND column_name = ?",
                                        row -> row.getInt(1),
                                        names[0],
                                        names[1],
                                        key.column)
                                .orElse(-1);
                keys.add(
                        new ForeignKey(
                                key.parent,
                                (key.type & ON_DELETE) > 0,
                                (key.type & ON_UPDATE) > 0,
                                column));
                if (visited.add(key.parent)) {
                    due.add(Pattern.quote(key.parent));
                }
            }
        }
        return new Cascades(keys);
    }

    public List<ForeignKey> from(TableRef parent) {
        return keys.isEmpty()
                ? keys
                : keys.stream()
                        .filter(key -> key.parent.matches("(?i)" + InnoDb.asFileName(parent)))
                        .toList();
    }
}
