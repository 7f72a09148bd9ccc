package io.tidemark.common.syntax;

import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.util.List;
import java.util.Optional;

/**
 * A parsed {@code CREATE DATABASE name WITH (...) AS DATABASE source}.
 *
 * @param creation the statement up to its {@code AS}
 */
public record MirrorStatement(SqlStatement creation, List<Token> target, List<Token> source) {
    /** Empty for any other statement. */
    public static Optional<MirrorStatement> parse(SqlStatement statement) {
        TokenCursor start = statement.cursor();
        TokenCursor cursor = statement.cursor();
        if (!cursor.accept("CREATE", "DATABASE")) {
            return Optional.empty();
        }
        cursor.accept("IF", "NOT", "EXISTS");
        List<Token> target = cursor.path("the database's name");
        cursor.until(next -> next.sees("AS"));
        SqlStatement creation = new SqlStatement(cursor.since(start));
        if (!cursor.accept("AS")) {
            return Optional.empty();
        }
        cursor.expect("DATABASE");
        List<Token> source = cursor.path("the name of a database");
        cursor.expectEnd();
        return Optional.of(new MirrorStatement(creation, target, source));
    }
}
