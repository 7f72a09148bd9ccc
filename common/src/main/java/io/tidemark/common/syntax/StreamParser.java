package io.tidemark.common.syntax;

import io.tidemark.common.error.Position;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.error.Suggestion;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.syntax.StreamStatement.Interval;
import io.tidemark.common.syntax.StreamStatement.SelectItem;
import io.tidemark.common.syntax.StreamStatement.Trigger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses {@code CREATE STREAM}. */
public final class StreamParser {
    private static final List<String> WINDOW_KINDS =
            List.of("INTERVAL", "SESSION", "STATE_WINDOW", "COUNT_WINDOW");
    private static final List<String> FOREIGN_CLAUSES =
            List.of("GROUP", "HAVING", "ORDER", "LIMIT", "JOIN", "UNION");
    private static final List<String> OPERAND_FOLLOWS =
            List.of("AND", "OR", "NOT", "IS", "LIKE", "ESCAPE", "FROM", "TO", "DISTINCT");

    private final TokenCursor cursor;
    private Trigger trigger = Trigger.WINDOW_CLOSE;
    private @Nullable Long watermarkMs;
    private boolean ignoreExpired;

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
        options();
        List<Token> target = cursor.path("the name of a table");
        List<Token> targetColumns = targetColumns();
        if (cursor.sees("SUBTABLE") || cursor.sees("TAGS")) {
            throw cursor.peek()
                    .error(
                            cursor.peek().upperCase()
                                    + " has no meaning here, since all partitions go to one table."
                                    + " Remove it, and select the PARTITION BY keys as columns.");
        }
        cursor.expect("AS");
        cursor.expect("SELECT");
        List<SelectItem> items =
                expressions(StreamParser::endsSelectList).stream()
                        .map(StreamParser::selectItem)
                        .toList();
        cursor.expect("FROM");
        List<Token> from = cursor.path("the name of a table or view");
        Token alias = from.get(from.size() - 1);
        if (cursor.accept("AS") || seesBareAlias()) {
            alias = cursor.identifier("an alias").asName();
        }
        List<Token> where =
                cursor.accept("WHERE") ? expression(StreamParser::startsClause) : List.of();
        List<List<Token>> partitionBy =
                cursor.accept("PARTITION", "BY")
                        ? expressions(StreamParser::startsClause)
                        : List.of();
        Interval window = window();
        return new StreamStatement(
                position,
                name,
                ifNotExists,
                trigger,
                watermarkMs,
                ignoreExpired,
                target,
                targetColumns,
                items,
                from,
                alias,
                where,
                partitionBy,
                window);
    }

    private void options() {
        Set<String> seen = new HashSet<>();
        while (!cursor.accept("INTO")) {
            Token start = cursor.peek();
            String option = option(start);
            if (!seen.add(option)) {
                throw start.error(option + " is given twice. Remove one.");
            }
        }
    }

    /** Reads one option and returns its name. */
    private String option(Token start) {
        if (cursor.accept("TRIGGER")) {
            trigger = trigger();
        } else if (cursor.accept("WATERMARK")) {
            watermarkMs = Times.readMs(cursor);
        } else if (cursor.accept("IGNORE", "EXPIRED")) {
            ignoreExpired = flag();
            return "IGNORE EXPIRED";
        } else if (cursor.accept("IGNORE", "UPDATE")) {
            if (flag()) {
                throw unsupported(
                        start, "IGNORE UPDATE 1", "Remove it, and updates correct their windows.");
            }
            return "IGNORE UPDATE";
        } else if (cursor.accept("FILL_HISTORY")) {
            if (!flag()) {
                throw unsupported(start, "FILL_HISTORY 0", "Leave old rows out with WHERE.");
            }
        } else if (cursor.sees("DELETE_MARK")) {
            throw unsupported(
                    start, "DELETE_MARK", "IGNORE EXPIRED 1 frees a window when it closes.");
        } else if (cursor.sees("IGNORE", "DELETE")) {
            throw unsupported(
                    start, "IGNORE DELETE AFTER", "IGNORE EXPIRED 1 makes closed windows final.");
        } else {
            throw cursor.expected(
                    cursor.accept("IGNORE")
                            ? "EXPIRED or UPDATE"
                            : "TRIGGER, WATERMARK, IGNORE EXPIRED or INTO");
        }
        return start.upperCase();
    }

    private Trigger trigger() {
        for (Trigger known : Trigger.values()) {
            if (cursor.accept(known.name())) {
                return known;
            }
        }
        if (cursor.sees("MAX_DELAY") || cursor.sees("FORCE_WINDOW_CLOSE")) {
            throw unsupported(
                    cursor.peek(), cursor.peek().upperCase(), "Use AT_ONCE or WINDOW_CLOSE.");
        }
        throw cursor.expected("AT_ONCE or WINDOW_CLOSE");
    }

    private boolean flag() {
        if (cursor.atEnd() || !List.of("0", "1").contains(cursor.peek().sql())) {
            throw cursor.expected("0 or 1");
        }
        return cursor.next().value().equals("1");
    }

    private List<Token> targetColumns() {
        List<Token> columns = new ArrayList<>();
        if (cursor.accept("(")) {
            do {
                columns.add(cursor.identifier("a column's name").asName());
            } while (cursor.accept(","));
            cursor.expect(")");
        }
        return columns;
    }

    /**
     * A word is an alias only if a clause or the end follows, so that a typo is not taken for one.
     */
    private boolean seesBareAlias() {
        if (cursor.atEnd() || !cursor.peek().isIdentifier() || startsClause(cursor)) {
            return false;
        }
        TokenCursor ahead = cursor.copy();
        ahead.next();
        return ahead.atEnd() || startsClause(ahead);
    }

    private @Nullable Interval window() {
        Interval interval = cursor.sees("INTERVAL") ? interval() : null;
        if (cursor.atEnd()) {
            return interval;
        }
        Token next = cursor.peek();
        if (FOREIGN_CLAUSES.stream().anyMatch(next::is)) {
            throw next.error(
                    "a stream has no "
                            + next.upperCase()
                            + " clause. Group with PARTITION BY, and put the rest in a view before"
                            + " the stream or a query after it.");
        }
        if (Stream.of("SLIDING", "FILL", "SESSION", "STATE_WINDOW", "COUNT_WINDOW", "EVENT_WINDOW")
                .anyMatch(next::is)) {
            throw unsupported(next, next.upperCase(), "Use a plain INTERVAL(size).");
        }
        throw cursor.expected(
                interval == null ? "WHERE, PARTITION BY or INTERVAL(size), in this order" : "';'");
    }

    private Interval interval() {
        Position position = cursor.next().position();
        cursor.expect("(");
        Token size = cursor.peek();
        long sizeMs = Times.readMs(cursor);
        if (sizeMs == 0) {
            throw size.error("a window's size must be above zero. Write, say, INTERVAL(10m).");
        }
        long offsetMs = 0;
        if (cursor.accept(",")) {
            Token offset = cursor.peek();
            offsetMs = Times.readMs(cursor);
            if (offsetMs >= sizeMs) {
                throw offset.error("the offset must be less than the window's size. Shorten it.");
            }
        }
        cursor.expect(")");
        return new Interval(position, sizeMs, offsetMs);
    }

    private List<List<Token>> expressions(Predicate<TokenCursor> end) {
        List<List<Token>> expressions = new ArrayList<>();
        do {
            expressions.add(expression(end.or(at -> at.sees(","))));
        } while (cursor.accept(","));
        return expressions;
    }

    private List<Token> expression(Predicate<TokenCursor> end) {
        List<Token> tokens = cursor.until(end);
        if (tokens.isEmpty()) {
            throw cursor.expected("an expression");
        }
        return tokens;
    }

    private static boolean endsSelectList(TokenCursor at) {
        return at.sees("FROM") && !at.previous().is("DISTINCT");
    }

    private static boolean startsClause(TokenCursor at) {
        return at.sees("WHERE")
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
                        && !token.is("WHERE")
                        && !token.is("BY");
    }

    static ScriptException unsupported(Token at, String what, String remedy) {
        return at.error(what + " is not supported in this version. " + remedy);
    }
}
