package io.tidemark.common.syntax;

import io.tidemark.common.error.Position;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.util.ArrayList;
import java.util.List;

/**
 * What follows the {@code INTO} of a stream or an {@code INSERT}.
 *
 * @param path the table's name, with its dots
 * @param hints with their brackets; may be empty
 * @param columns empty unless they are listed
 */
public record WriteTarget(List<Token> path, List<Token> hints, List<Token> columns) {

    public static WriteTarget of(List<Token> path) {
        return new WriteTarget(path, List.of(), List.of());
    }

    static WriteTarget read(TokenCursor cursor) {
        List<Token> path = cursor.path("the name of a table");
        List<Token> hints = cursor.hints();
        List<Token> columns = new ArrayList<>();
        if (!FromClause.seesSubquery(cursor) && cursor.accept("(")) {
            do {
                columns.add(cursor.identifier("a column's name").asName());
            } while (cursor.accept(","));
            cursor.expect(")");
        }
        return new WriteTarget(path, hints, columns);
    }

    public Token place() {
        return path.get(0);
    }

    public WriteTarget withColumns(List<String> names) {
        return new WriteTarget(path, hints, names.stream().map(place()::named).toList());
    }

    /** The start of an {@code INSERT}, to which the caller adds the query. */
    public SqlText insert(Position start) {
        SqlText insert = new SqlText(start).add("INSERT INTO ").add(path).add(hints);
        for (int i = 0; i < columns.size(); i++) {
            insert.add(i == 0 ? " (" : ", ").add(columns.subList(i, i + 1));
        }
        return insert.add(columns.isEmpty() ? " " : ") ");
    }
}
