package io.tidemark.common.syntax;

import io.tidemark.common.error.Position;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.error.Suggestion;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.syntax.StreamStatement.SelectItem;
import java.util.List;
import java.util.stream.Stream;

/** Parses {@code CREATE STREAM}. */
public final class StreamParser {
    private static final List<String> WINDOW_KINDS =
            List.of("INTERVAL", "SESSION", "STATE_WINDOW", "COUNT_WINDOW", "SLIDING");
    private static final List<String> FOREIGN_CLAUSES = List.of("GROUP", "ORDER", "LIMIT", "UNION");
    private static final List<String> OPERAND_FOLLOWS =
            List.of("AND", "OR", "NOT", "IS", "LIKE", "ESCAPE", "FROM", "TO", "DISTINCT");

    private final TokenCursor cursor;

    private StreamParser(SqlStatement statement) {
        this.cursor = new TokenCursor(KeywordColumns.quote(statement.tokens()));
    }

    public static StreamStatement parse(SqlStatement statement) {
        return new StreamParser(statement).stream(statement.position());
    }

    private StreamStatement stream(Position position) {
        cursor.expect("CREATE");
        cursor.expect("STREAM");
        boolean ifNotExists = cursor.accept("IF", "NOT", "EXISTS");
        Token name = cursor.identifier("the stream's name").asName();
        StreamOptions options = new OptionsParser(cursor).parse();
        WriteTarget target = WriteTarget.read(cursor);
        if (cursor.sees("SUBTABLE") || cursor.sees("TAGS")) {
            throw cursor.error(
                    cursor.peek().upperCase()
                            + " has no meaning here, since all partitions go to one table."
                            + " Remove it, and select the PARTITION BY keys as columns.");
        }
        cursor.expect("AS");
        cursor.expect("SELECT");
        List<SelectItem> items = selectList(cursor);
        cursor.expect("FROM");
        FromClause from = FromClause.read(cursor);
        List<Token> where = condition(cursor, "WHERE");
        List<List<Token>> partitionBy =
                cursor.accept("PARTITION", "BY")
                        ? cursor.expressions(StreamParser::startsClause)
                        : List.of();
        WindowParser windows = new WindowParser(cursor);
        WindowClause window = windows.parse();
        List<Token> having = condition(cursor, "HAVING");
        if (!cursor.atEnd()) {
            throw misplacedClause(window != null || !having.isEmpty());
        }
        return new StreamStatement(
                position,
                name,
                ifNotExists,
                options,
                target,
                items,
                from,
                where,
                partitionBy,
                window,
                windows.time(),
                having);
    }

    static List<SelectItem> selectList(TokenCursor cursor) {
        return cursor.expressions(StreamParser::endsSelectList).stream()
                .map(StreamParser::selectItem)
                .toList();
    }

    /** Empty unless the keyword is next. */
    static List<Token> condition(TokenCursor cursor, String keyword) {
        return cursor.accept(keyword) ? cursor.expression(StreamParser::startsClause) : List.of();
    }

    private ScriptException misplacedClause(boolean couldEnd) {
        Token next = cursor.peek();
        if (FOREIGN_CLAUSES.stream().anyMatch(next::is)) {
            return next.error(
                    "a stream has no %s clause. Group with PARTITION BY, and put the rest in a view before the stream or a query after it."
                            .formatted(next.upperCase()));
        }
        if (next.is("SLIDING") || next.is("FILL")) {
            return next.error(
                    next.upperCase()
                            + " belongs to an INTERVAL. Write INTERVAL(size) SLIDING(step)"
                            + " FILL(mode), in this order.");
        }
        return cursor.expected(
                couldEnd
                        ? "';'"
                        : "WHERE, PARTITION BY or a window such as INTERVAL(size), in this order");
    }

    static boolean endsSelectList(TokenCursor at) {
        return at.sees("FROM") && !at.previous().is("DISTINCT");
    }

    static boolean startsClause(TokenCursor at) {
        return at.sees("WHERE")
                || at.sees("HAVING")
                || at.sees("JOIN")
                || at.sees("PARTITION", "BY")
                || at.sees("EVENT_WINDOW")
                || WINDOW_KINDS.stream().anyMatch(kind -> at.sees(kind, "("))
                || FOREIGN_CLAUSES.stream().anyMatch(at::sees)
                || seesMisspeltWindow(at);
    }

    /** A call that directly follows an operand is no part of the expression. */
    private static boolean seesMisspeltWindow(TokenCursor at) {
        return at.peek().kind() == Token.Kind.WORD
                && at.sees(at.peek().value(), "(")
                && Suggestion.closest(at.peek().value(), WINDOW_KINDS).isPresent()
                && endsOperand(at.previous());
    }

    private static SelectItem selectItem(List<Token> tokens) {
        int last = tokens.size() - 1;
        Token alias = tokens.get(last);
        if (alias.is("AS")) {
            throw alias.error("AS has no name after it. Add one, or remove it.");
        }
        if (last >= 2 && tokens.get(last - 1).is("AS") && alias.isIdentifier()) {
            return new SelectItem(tokens.subList(0, last - 1), alias);
        }
        if (last >= 1
                && alias.isIdentifier()
                && !KeywordColumns.endsExpression(alias, tokens)
                && endsOperand(tokens.get(last - 1))) {
            return new SelectItem(tokens.subList(0, last), alias);
        }
        return new SelectItem(tokens, null);
    }

    private static boolean endsOperand(Token token) {
        return token.kind() == Token.Kind.SIGN
                ? token.is(")") || token.is("]")
                : OPERAND_FOLLOWS.stream().noneMatch(token::is)
                        && Stream.of("WHERE", "BY", "ON", "HAVING").noneMatch(token::is);
    }
}
