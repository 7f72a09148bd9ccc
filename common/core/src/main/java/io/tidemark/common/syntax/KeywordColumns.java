package io.tidemark.common.syntax;

import io.tidemark.common.script.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Tells columns from the SQL keywords that they share their names with. */
final class KeywordColumns {
    private static final Set<String> COMMON_COLUMNS = Set.of("CURRENT", "VALUE", "RESULT");
    private static final Set<String> CLOSING_WORDS =
            Set.of("END", "NULL", "TRUE", "FALSE", "UNKNOWN");
    private static final Set<String> UNITS =
            Set.of("SECOND", "MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "QUARTER", "YEAR");

    private KeywordColumns() {}

    /** Back-quotes {@code current}, {@code value} and {@code result}, which Flink reserves. */
    static List<Token> quote(List<Token> tokens) {
        List<Token> quoted = new ArrayList<>(tokens);
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            boolean keyword =
                    (i + 1 < tokens.size() && tokens.get(i + 1).is("ROW"))
                            || (i > 0
                                    && (tokens.get(i - 1).is("IS")
                                            || tokens.get(i - 1).is("JSON")));
            if (token.kind() == Token.Kind.WORD
                    && COMMON_COLUMNS.contains(token.upperCase())
                    && !keyword) {
                quoted.set(i, token.asName());
            }
        }
        return quoted;
    }

    /** Whether the last word of an expression belongs to it, rather than being its alias. */
    static boolean endsExpression(Token word, List<Token> expression) {
        boolean unit =
                UNITS.contains(word.upperCase().replaceFirst("S$", ""))
                        && expression.stream().anyMatch(token -> token.is("INTERVAL"));
        return word.kind() == Token.Kind.WORD && (unit || CLOSING_WORDS.contains(word.upperCase()));
    }
}
