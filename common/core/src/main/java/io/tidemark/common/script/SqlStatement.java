package io.tidemark.common.script;

import io.tidemark.common.error.Position;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The tokens between two semicolons. Never empty. */
public record SqlStatement(List<Token> tokens) {
    /** An option or a setting: {@code 'key' = 'value'}. */
    public record Assignment(Token key, Token value) {}

    public Position position() {
        return tokens.get(0).position();
    }

    public boolean startsWith(String... keywords) {
        return cursor().sees(keywords);
    }

    public TokenCursor cursor() {
        return new TokenCursor(tokens);
    }

    /** Every {@code 'key' = 'value'} of the statement, in order. */
    public List<Assignment> assignments() {
        List<Assignment> found = new ArrayList<>();
        for (int i = 0; i + 2 < tokens.size(); i++) {
            if (tokens.get(i).kind() == Token.Kind.STRING
                    && tokens.get(i + 1).is("=")
                    && tokens.get(i + 2).kind() == Token.Kind.STRING) {
                found.add(new Assignment(tokens.get(i), tokens.get(i + 2)));
            }
        }
        return found;
    }

    /** The same as a map, in which the last of a key counts. */
    public Map<String, String> options() {
        Map<String, String> options = new LinkedHashMap<>();
        assignments().forEach(pair -> options.put(pair.key().value(), pair.value().value()));
        return options;
    }

    /** Where an option is written, or else where the statement starts. */
    public Position positionOf(String option) {
        return assignments().stream()
                .map(Assignment::key)
                .filter(key -> key.value().equals(option))
                .map(Token::position)
                .findFirst()
                .orElse(position());
    }
}
