package io.tidemark.common.script;

import io.tidemark.common.error.Position;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * SQL for Flink, built from the user's tokens and generated text. It maps a line and column in
 * Flink's error messages back to the token in the script.
 */
public final class SqlText {
    private final StringBuilder text = new StringBuilder();
    private final NavigableMap<Integer, Token> tokensByOffset = new TreeMap<>();
    private final Position start;

    /** Errors that Flink does not place are reported at {@code start}. */
    public SqlText(Position start) {
        this.start = start;
    }

    public static SqlText of(List<Token> tokens) {
        return new SqlText(tokens.get(0).position()).add(tokens);
    }

    public SqlText add(String ours) {
        text.append(ours);
        return this;
    }

    public SqlText add(List<Token> tokens) {
        for (Token token : LongLists.rewrite(tokens)) {
            text.append(!text.isEmpty() && (token.spaced() || wouldJoin(token)) ? " " : "");
            tokensByOffset.put(text.length(), token);
            text.append(token.sql());
        }
        return this;
    }

    /** In the script, a bracket or a comma may have stood before the token. */
    private boolean wouldJoin(Token token) {
        return (token.kind() == Token.Kind.WORD || token.kind() == Token.Kind.NUMBER)
                && !tokensByOffset.isEmpty()
                && tokensByOffset.lastEntry().getValue().kind() == Token.Kind.WORD
                && Character.isLetter(text.charAt(text.length() - 1));
    }

    public String sql() {
        return text.toString();
    }

    /** The user's tokens in it. */
    public List<Token> tokens() {
        return List.copyOf(tokensByOffset.values());
    }

    public Position start() {
        return start;
    }

    /** The user's token at or before a line and column of {@link #sql()}. */
    public Optional<Token> tokenAt(int line, int column) {
        int lineStart = 0;
        for (int i = 1; i < line; i++) {
            lineStart = text.indexOf("\n", lineStart) + 1;
        }
        return Optional.ofNullable(tokensByOffset.floorEntry(lineStart + column - 1))
                .map(Map.Entry::getValue);
    }
}
