package io.tidemark.common.syntax;

import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.util.List;

/**
 * A parsed {@code CREATE TOPIC}.
 *
 * @param source the query, or the name of the table or of the database
 * @param where the condition of {@code AS STABLE}; may be empty
 */
public record TopicStatement(
        Token name,
        boolean ifNotExists,
        boolean withMeta,
        Form form,
        List<Token> source,
        List<Token> where) {
    /** What follows {@code AS}. */
    public enum Form {
        QUERY,
        STABLE,
        DATABASE
    }

    public static TopicStatement parse(SqlStatement statement) {
        TokenCursor cursor = new TokenCursor(KeywordColumns.quote(statement.tokens()));
        cursor.expect("CREATE");
        cursor.expect("TOPIC");
        boolean ifNotExists = cursor.accept("IF", "NOT", "EXISTS");
        Token name = cursor.identifier("the topic's name");
        Token meta = cursor.peek();
        boolean withMeta = cursor.accept("WITH", "META");
        cursor.expect("AS");
        if (cursor.accept("STABLE")) {
            List<Token> table = cursor.path("the name of a table");
            List<Token> where =
                    cursor.accept("WHERE")
                            ? cursor.expression(StreamParser::startsClause)
                            : List.of();
            cursor.expectEnd();
            return new TopicStatement(name, ifNotExists, withMeta, Form.STABLE, table, where);
        } else if (cursor.accept("DATABASE")) {
            List<Token> database = cursor.path("the name of a database");
            cursor.expectEnd();
            return new TopicStatement(
                    name, ifNotExists, withMeta, Form.DATABASE, database, List.of());
        } else if (!cursor.sees("SELECT") && !cursor.sees("WITH") && !cursor.sees("(")) {
            throw cursor.expected("SELECT, STABLE or DATABASE");
        } else if (withMeta) {
            throw meta.error(
                    "WITH META describes tables, so it needs AS STABLE or AS DATABASE. Make the"
                            + " query a view, and write AS STABLE with its name.");
        }
        return new TopicStatement(name, ifNotExists, false, Form.QUERY, cursor.rest(), List.of());
    }
}
