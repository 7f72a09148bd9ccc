package io.tidemark.common.syntax;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Spells out what the aliases and positions of a select list stand for. */
record Aliases(List<StreamStatement.SelectItem> items) {
    /** For one key of a {@code GROUP BY}. */
    List<Token> inKey(List<Token> key) {
        TokenCursor cursor = new TokenCursor(key);
        if (!cursor.sees("ROLLUP", "(") && !cursor.sees("CUBE", "(")) {
            return key.size() == 1 ? meaningOf(key.get(0)).orElse(key) : key;
        }
        Token name = cursor.next();
        List<Token> list = Token.list(cursor.arguments().stream().map(this::inKey).toList());
        return Token.concat(
                List.of(name), name.generating("("), list, name.generating(")"), cursor.rest());
    }

    /** Here a number is no position. */
    List<Token> inExpression(List<Token> expression) {
        List<Token> tokens = new ArrayList<>();
        for (TokenCursor cursor = new TokenCursor(expression); !cursor.atEnd(); ) {
            boolean qualified = cursor.previous().is(".");
            Token word = cursor.next();
            boolean bare =
                    word.isIdentifier() && !qualified && !cursor.sees("(") && !cursor.sees(".");
            tokens.addAll(
                    meaningOf(word)
                            .filter(unused -> bare)
                            .map(
                                    meant ->
                                            Token.concat(
                                                    word.generating("("),
                                                    meant,
                                                    word.generating(")")))
                            .orElse(List.of(word)));
        }
        return tokens;
    }

    /** An alias that its own expression reads, as in {@code sum(v) AS v}, means the column. */
    private Optional<List<Token>> meaningOf(Token word) {
        for (int i = 0; i < items.size(); i++) {
            StreamStatement.SelectItem item = items.get(i);
            boolean isAlias =
                    item.alias() != null
                            && item.name().value().equals(word.value())
                            && item.expression().stream()
                                    .noneMatch(
                                            token ->
                                                    token.isIdentifier()
                                                            && token.value().equals(word.value()));
            if (isAlias || word.sql().equals(String.valueOf(i + 1))) {
                return Optional.of(item.expression());
            }
        }
        return Optional.empty();
    }
}
