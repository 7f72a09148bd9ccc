package io.tidemark.common.script;

import io.tidemark.common.error.ScriptException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;

/** Walks over a non-empty list of tokens, for the statements that we parse ourselves. */
public final class TokenCursor {
    private final List<Token> tokens;
    private int at;

    public TokenCursor(List<Token> tokens) {
        this.tokens = tokens;
    }

    /** A cursor at the same place, to look ahead with. */
    public TokenCursor copy() {
        TokenCursor copy = new TokenCursor(tokens);
        copy.at = at;
        return copy;
    }

    public boolean atEnd() {
        return at >= tokens.size();
    }

    /** The next token, or the last one at the end, so that errors always have a place. */
    public Token peek() {
        return tokens.get(Math.min(at, tokens.size() - 1));
    }

    public Token previous() {
        return tokens.get(Math.max(at - 1, 0));
    }

    public Token next() {
        return tokens.get(at++);
    }

    public boolean sees(String... keywords) {
        for (int i = 0; i < keywords.length; i++) {
            if (at + i >= tokens.size() || !tokens.get(at + i).is(keywords[i])) {
                return false;
            }
        }
        return true;
    }

    public boolean accept(String... keywords) {
        boolean seen = sees(keywords);
        at += seen ? keywords.length : 0;
        return seen;
    }

    public void expect(String keyword) {
        if (!accept(keyword)) {
            throw expected(keyword);
        }
    }

    public Token expect(Token.Kind kind, String what) {
        if (atEnd() || peek().kind() != kind) {
            throw expected(what);
        }
        return next();
    }

    public Token identifier(String what) {
        if (atEnd() || !peek().isIdentifier()) {
            throw expected(what);
        }
        return next();
    }

    /** A name such as {@code db.table}, with its dots. Its parts are quoted, so keywords work. */
    public List<Token> path(String what) {
        List<Token> path = new ArrayList<>(List.of(identifier(what).asName()));
        while (sees(".")) {
            path.add(next());
            path.add(identifier(what).asName());
        }
        return path;
    }

    /** The tokens up to the first place outside brackets where {@code stop} holds. May be empty. */
    public List<Token> until(Predicate<TokenCursor> stop) {
        int start = at;
        Deque<Token> open = new ArrayDeque<>();
        while (!atEnd() && (!open.isEmpty() || !stop.test(this))) {
            Token token = next();
            if (token.is("(") || token.is("[")) {
                open.push(token);
            } else if ((token.is(")") || token.is("]")) && open.poll() == null) {
                throw token.error(
                        token + " closes nothing. Remove it, or add its opening bracket.");
            }
        }
        if (!open.isEmpty()) {
            throw open.element().error("this bracket is never closed. Add its closing bracket.");
        }
        return tokens.subList(start, at);
    }

    /** As {@link #until}, but never empty. */
    public List<Token> expression(Predicate<TokenCursor> stop) {
        List<Token> expression = until(stop);
        if (expression.isEmpty()) {
            throw expected("an expression");
        }
        return expression;
    }

    /** From the opening bracket at the cursor to its closing one, both included. */
    public List<Token> bracketed() {
        int start = at;
        expect("(");
        until(inside -> inside.sees(")"));
        expect(")");
        return tokens.subList(start, at);
    }

    /** A hint of Flink's with its brackets, or none. */
    public List<Token> hints() {
        int start = at;
        if (accept("/*+")) {
            until(inside -> inside.sees("*/"));
            expect("*/");
        }
        return tokens.subList(start, at);
    }

    /** The tokens that it has passed since it was copied. */
    public List<Token> since(TokenCursor copy) {
        return tokens.subList(copy.at, at);
    }

    /** The expressions of a list with commas, up to the first place where {@code end} holds. */
    public List<List<Token>> expressions(Predicate<TokenCursor> end) {
        List<List<Token>> expressions = new ArrayList<>();
        do {
            expressions.add(expression(end.or(next -> next.sees(","))));
        } while (accept(","));
        return expressions;
    }

    /** The arguments in the brackets at the cursor. */
    public List<List<Token>> arguments() {
        expect("(");
        List<List<Token>> arguments = sees(")") ? List.of() : expressions(next -> next.sees(")"));
        expect(")");
        return arguments;
    }

    public List<Token> rest() {
        List<Token> rest = tokens.subList(at, tokens.size());
        at = tokens.size();
        return rest;
    }

    public void expectEnd() {
        if (!atEnd()) {
            throw expected("';'");
        }
    }

    /** A mistake at the next token. */
    public ScriptException error(String message) {
        return peek().error(message);
    }

    public ScriptException expected(String what) {
        return atEnd()
                ? error("the statement ends too early. Add " + what + " after " + peek() + ".")
                : error("expected " + what + ", but found " + peek() + ".");
    }
}
