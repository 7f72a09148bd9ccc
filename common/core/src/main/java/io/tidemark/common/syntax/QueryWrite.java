package io.tidemark.common.syntax;

import io.tidemark.common.error.ScriptException;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An {@code INSERT INTO}, or a {@code CREATE TABLE AS} that declares no columns.
 *
 * @param key the columns of its {@code PRIMARY KEY}, if it has one
 * @param options those of its {@code WITH}
 */
public record QueryWrite(
        boolean creates,
        WriteTarget target,
        List<Token> key,
        Map<String, String> options,
        List<Token> query) {

    /** Empty for any other statement, which is left to Flink's parser. */
    public static Optional<QueryWrite> parse(SqlStatement statement) {
        TokenCursor cursor = statement.cursor();
        try {
            if (cursor.accept("INSERT", "INTO")) {
                WriteTarget target = WriteTarget.read(cursor);
                return cursor.atEnd() || cursor.sees("PARTITION")
                        ? Optional.empty()
                        : Optional.of(
                                new QueryWrite(false, target, List.of(), Map.of(), cursor.rest()));
            }
            return cursor.accept("CREATE", "TABLE") ? creation(cursor) : Optional.empty();
        } catch (ScriptException otherForm) {
            return Optional.empty();
        }
    }

    private static Optional<QueryWrite> creation(TokenCursor cursor) {
        cursor.accept("IF", "NOT", "EXISTS");
        WriteTarget target = WriteTarget.of(cursor.path("a table"));
        List<Token> key = new ArrayList<>();
        if (cursor.accept("(", "PRIMARY", "KEY")) {
            cursor.arguments().forEach(key::addAll);
            cursor.accept("NOT", "ENFORCED");
            cursor.expect(")");
        }
        Map<String, String> options =
                cursor.accept("WITH") ? new SqlStatement(cursor.bracketed()).options() : Map.of();
        return cursor.accept("AS") && !cursor.atEnd()
                ? Optional.of(new QueryWrite(true, target, key, options, cursor.rest()))
                : Optional.empty();
    }
}
