package io.tidemark.common.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Turns a long {@code IN} list of numbers or texts into a call of a function that looks them up.
 * Flink's planner takes time by the cube of a list's length: minutes for a thousand values.
 *
 * <p>The function's arguments are the value, the list's name, and the list in parts. The name
 * starts with the kind of its values.
 */
public final class LongLists {
    public static final String FUNCTION = "tidemark_in";
    public static final String OF_NUMBERS = "numbers";

    /** Flink plans a list up to this length in a second or two. */
    static final int MOST_FOR_FLINK = 200;

    /** Generated code cannot hold a text of more than 64 KiB. */
    private static final int PART_CHARS = 30_000;

    private static final List<String> BEFORE_OPERAND =
            List.of(
                    "(",
                    ",",
                    "AND",
                    "OR",
                    "NOT",
                    "WHERE",
                    "ON",
                    "HAVING",
                    "WHEN",
                    "THEN",
                    "ELSE",
                    "SELECT",
                    "DISTINCT",
                    "BY",
                    "AS");

    private LongLists() {}

    /** The values of a list, from the texts of its parts. */
    public static Stream<String> valuesOf(String parts) {
        return Stream.of(parts.split(",", -1))
                .map(value -> new String(Base64.getDecoder().decode(value), UTF_8));
    }

    static List<Token> rewrite(List<Token> tokens) {
        if (tokens.size() < 2 * MOST_FOR_FLINK) {
            return tokens;
        }
        List<Token> rewritten = new ArrayList<>();
        for (TokenCursor cursor = new TokenCursor(tokens); !cursor.atEnd(); ) {
            TokenCursor ahead = cursor.copy();
            boolean negated = ahead.accept("NOT");
            Token.Kind kind =
                    ahead.accept("IN", "(")
                                    && !ahead.atEnd()
                                    && ahead.peek().kind() == Token.Kind.STRING
                            ? Token.Kind.STRING
                            : Token.Kind.NUMBER;
            List<String> values =
                    cursor.sees("IN", "(") || cursor.sees("NOT", "IN", "(")
                            ? literals(ahead, kind)
                            : List.of();
            int start =
                    values.size() > MOST_FOR_FLINK ? startOfOperand(rewritten) : rewritten.size();
            if (start == rewritten.size()) {
                rewritten.add(cursor.next());
                continue;
            }
            Token place = cursor.peek();
            rewritten.addAll(start, place.generating((negated ? "(NOT " : "(") + FUNCTION + "("));
            rewritten.addAll(place.generating(argumentsOf(values, kind) + "))"));
            cursor = ahead;
        }
        return rewritten;
    }

    /** Passes the closing bracket. Empty if anything else stands in the list. */
    private static List<String> literals(TokenCursor cursor, Token.Kind kind) {
        List<String> values = new ArrayList<>();
        do {
            String sign = kind == Token.Kind.NUMBER && cursor.accept("-") ? "-" : "";
            if (cursor.atEnd() || cursor.peek().kind() != kind) {
                return List.of();
            }
            values.add(sign + cursor.next().value());
        } while (cursor.accept(","));
        return cursor.accept(")") ? values : List.of();
    }

    /** The end of the tokens if the operand is a CASE without brackets. */
    private static int startOfOperand(List<Token> before) {
        int start = before.size();
        for (int depth = 0; start > 0; start--) {
            Token token = before.get(start - 1);
            if (depth == 0 && token.is("END")) {
                return before.size();
            } else if (depth == 0 && BEFORE_OPERAND.stream().anyMatch(token::is)) {
                break;
            }
            depth += token.is(")") ? 1 : token.is("(") ? -1 : 0;
        }
        return start;
    }

    private static String argumentsOf(List<String> values, Token.Kind kind) {
        String all =
                values.stream()
                        .map(value -> Base64.getEncoder().encodeToString(value.getBytes(UTF_8)))
                        .collect(joining(","));
        StringBuilder arguments =
                new StringBuilder(
                        ", '%s %s'"
                                .formatted(
                                        kind == Token.Kind.NUMBER ? OF_NUMBERS : "texts",
                                        UUID.nameUUIDFromBytes(all.getBytes(UTF_8))));
        for (int from = 0; from < all.length(); from += PART_CHARS) {
            arguments
                    .append(", '")
                    .append(all, from, Math.min(from + PART_CHARS, all.length()))
                    .append("'");
        }
        return arguments.toString();
    }
}
