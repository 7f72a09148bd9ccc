package io.tidemark.common.script;

import io.tidemark.common.error.Position;
import io.tidemark.common.error.ScriptException;
import java.util.List;
import java.util.Locale;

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
}
