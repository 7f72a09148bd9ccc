package io.tidemark.common.syntax;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Tells columns from the SQL keywords that they share their names with. */
public final class KeywordColumns {
    private static final Set<String> COMMON_COLUMNS = Set.of("CURRENT", "VALUE", "RESULT");
    private static final Set<String> OTHER_COLUMNS =
            Set.of(
                    "USER ORDER GROUP TIME TIMESTAMP DATE YEAR MONTH DAY HOUR MINUTE SECOND POSITION COUNT SUM MIN MAX AVG METHOD LANGUAGE SYSTEM START END RANGE RANK ROW ROWS PERIOD POWER OPEN CLOSE MODEL COMMENT CONDITION"
                            .split(" "));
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

    /**
     * The column at or beside a syntax error that is likely to have caused it, by being a keyword.
     */
    public static Optional<Token> at(Token error, List<Token> statement) {
        int place = statement.indexOf(error);
        List<Token> quoted = quote(statement);
        boolean declares =
                new TokenCursor(statement).sees("CREATE") && !Token.occurIn(statement, "SELECT");
        return IntStream.of(place, place - 1, place + 1)
                .filter(
                        i ->
                                i > 0
                                        && i < statement.size()
                                        && statement.get(i).kind() == Token.Kind.WORD)
                .filter(
                        i ->
                                quoted.get(i).kind() == Token.Kind.NAME
                                        || (declares
                                                && OTHER_COLUMNS.contains(
                                                        statement.get(i).upperCase())
                                                && (statement.get(i - 1).is("(")
                                                        || statement.get(i - 1).is(","))))
                .mapToObj(statement::get)
                .findFirst();
    }

    /** Whether the last word of an expression belongs to it, rather than being its alias. */
    static boolean endsExpression(Token word, List<Token> expression) {
        boolean unit =
                UNITS.contains(word.upperCase().replaceFirst("S$", ""))
                        && expression.stream().anyMatch(token -> token.is("INTERVAL"));
        return word.kind() == Token.Kind.WORD && (unit || CLOSING_WORDS.contains(word.upperCase()));
    }
}
