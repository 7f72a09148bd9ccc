package io.tidemark.common.syntax;

import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.util.List;

/** A parsed {@code CREATE TOPIC name AS query}. */
public record TopicStatement(Token name, boolean ifNotExists, List<Token> query) {
    public static TopicStatement parse(SqlStatement statement) {
        TokenCursor cursor = new TokenCursor(KeywordColumns.quote(statement.tokens()));
        cursor.expect("CREATE");
        cursor.expect("TOPIC");
        boolean ifNotExists = cursor.accept("IF", "NOT", "EXISTS");
        Token name = cursor.identifier("the topic's name");
        if (cursor.sees("WITH", "META")
                || cursor.sees("AS", "STABLE")
                || cursor.sees("AS", "DATABASE")) {
            throw cursor.peek()
                    .error(
                            "this form of CREATE TOPIC is not supported in this version. Write AS"
                                    + " SELECT * FROM table.");
        }
        cursor.expect("AS");
        if (!cursor.sees("SELECT") && !cursor.sees("WITH") && !cursor.sees("(")) {
            throw cursor.expected("SELECT");
        }
        return new TopicStatement(name, ifNotExists, cursor.rest());
    }
}
