package io.tidemark.common.script;

import io.tidemark.common.error.Position;
import io.tidemark.common.error.ScriptException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * One word, literal or sign of a script.
 *
 * @param value the meaning: without quotes and escapes, and with variables filled in
 * @param spaced whether white space or a comment stands before it
 */
public record Token(Kind kind, String value, Position position, boolean spaced) {
    /** What the token is. {@code NAME} is an identifier in back-quotes. */
    public enum Kind {
        WORD,
        NAME,
        STRING,
        NUMBER,
        SIGN
    }

    /** Whether this is the given keyword, in any letter case, or the given sign. */
    public boolean is(String keywordOrSign) {
        return (kind == Kind.WORD || kind == Kind.SIGN) && value.equalsIgnoreCase(keywordOrSign);
    }

    public boolean isIdentifier() {
        return kind == Kind.WORD || kind == Kind.NAME;
    }

    public Token asName() {
        return new Token(Kind.NAME, value, position, spaced);
    }

    public String upperCase() {
        return value.toUpperCase(Locale.ROOT);
    }

    /** The token as Flink SQL, quoted so that its value cannot end it. */
    public String sql() {
        return switch (kind) {
            case STRING -> "'" + value.replace("'", "''") + "'";
            case NAME -> quote(value);
            default -> value;
        };
    }

    /** Tokens as one line of SQL, spaced as they were written. */
    public static String sql(List<Token> tokens) {
        StringBuilder text = new StringBuilder();
        for (Token token : tokens) {
            text.append(token.spaced && !text.isEmpty() ? " " : "").append(token.sql());
        }
        return text.toString();
    }

    public static String quote(String identifier) {
        return "`" + identifier.replace("`", "``") + "`";
    }

    public ScriptException error(String message) {
        return position.error(message);
    }

    /** For messages. Leaves out a literal's value, which may be a secret. */
    @Override
    public String toString() {
        return kind == Kind.STRING ? "a string" : "'" + value + "'";
    }

    /** A name of our own making, for which errors point at this token. */
    public Token named(String name) {
        return new Token(Kind.NAME, name, position, true);
    }

    /** SQL of our own making, for which errors point at this token. It must hold no user's text. */
    public List<Token> generating(String sql) {
        return Lexer.tokenize(position.file(), sql, Variables.foreseen(Map.of(), new Secrets()))
                .stream()
                .map(token -> new Token(token.kind, token.value, position, true))
                .toList();
    }

    /** Whether these keywords or signs follow each other anywhere. */
    public static boolean occurIn(List<Token> tokens, String... keywords) {
        return IntStream.range(0, tokens.size())
                .anyMatch(i -> new TokenCursor(tokens.subList(i, tokens.size())).sees(keywords));
    }

    /** Items, none of them empty, with commas between them. */
    public static List<Token> list(List<List<Token>> items) {
        List<Token> all = new ArrayList<>();
        for (List<Token> item : items) {
            if (!all.isEmpty()) {
                all.addAll(item.get(0).generating(","));
            }
            all.addAll(item);
        }
        return all;
    }

    @SafeVarargs
    public static List<Token> concat(List<Token>... parts) {
        List<Token> all = new ArrayList<>();
        for (List<Token> part : parts) {
            all.addAll(part);
        }
        return all;
    }
}
