package io.tidemark.merge.clickhouse;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A piece of a table's definition, as the server prints it: with keywords in upper case, and
 * unusual names in backticks.
 *
 * @param tokens quoted names and strings with their quotes, words, and single signs
 */
record DdlExpression(List<String> tokens) {
    private static final Pattern TOKEN =
            Pattern.compile("`(?:[^`\\\\]|\\\\.)*+`|'(?:[^'\\\\]|\\\\.)*+'|\\w+|\\S");

    static DdlExpression of(String sql) {
        return new DdlExpression(TOKEN.matcher(sql).results().map(MatchResult::group).toList());
    }

    /** The items of {@code a, f(b, c)}, which may also stand in parentheses. */
    List<DdlExpression> items() {
        if (!tokens.isEmpty() && tokens.get(0).equals("(") && endOf(0) == tokens.size()) {
            return part(1, tokens.size() - 1).items();
        }
        List<DdlExpression> items = new ArrayList<>();
        for (int start = 0, end; start < tokens.size(); start = end + 1) {
            end = find(",", start);
            items.add(part(start, end));
        }
        return items;
    }

    /** The arguments of the call with which this begins, if it does. */
    List<DdlExpression> arguments() {
        return tokens.size() > 1 && tokens.get(1).equals("(")
                ? part(1, endOf(1)).items()
                : List.of();
    }

    /** What follows the keyword outside parentheses. Empty if it is not there. */
    DdlExpression after(String keyword) {
        return part(Math.min(find(keyword, 0) + 1, tokens.size()), tokens.size());
    }

    /** What precedes the keyword outside parentheses. All if it is not there. */
    DdlExpression before(String keyword) {
        return part(0, find(keyword, 0));
    }

    boolean has(String keyword) {
        return find(keyword, 0) < tokens.size();
    }

    /** The column that this is, if it is nothing more. */
    Optional<String> column() {
        return tokens.size() == 1 ? Optional.of(unquoted(tokens.get(0))) : Optional.empty();
    }

    /** The column that this is, or else its text, which names no column. */
    String name() {
        return column().orElseGet(this::toString);
    }

    boolean reads(String column) {
        return IntStream.range(0, tokens.size())
                .filter(i -> i + 1 == tokens.size() || !tokens.get(i + 1).equals("("))
                .anyMatch(i -> unquoted(tokens.get(i)).equals(column));
    }

    private DdlExpression part(int from, int to) {
        return new DdlExpression(tokens.subList(from, to));
    }

    private int find(String token, int from) {
        int place = from;
        while (place < tokens.size() && !tokens.get(place).equals(token)) {
            place = endOf(place);
        }
        return place;
    }

    /** The place after a token, or after all that it opens. */
    private int endOf(int start) {
        int depth = 0;
        int place = start;
        do {
            depth +=
                    switch (tokens.get(place++)) {
                        case "(", "[" -> 1;
                        case ")", "]" -> -1;
                        default -> 0;
                    };
        } while (depth > 0 && place < tokens.size());
        return place;
    }

    private static String unquoted(String token) {
        return token.startsWith("`")
                ? token.substring(1, token.length() - 1).replaceAll("\\\\(.)", "$1")
                : token;
    }

    @Override
    public String toString() {
        return String.join(" ", tokens);
    }
}
