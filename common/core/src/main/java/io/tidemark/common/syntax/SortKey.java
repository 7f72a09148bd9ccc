package io.tidemark.common.syntax;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One item of an {@code ORDER BY}.
 *
 * @param direction such as {@code DESC NULLS LAST}; may be empty
 */
public record SortKey(List<Token> expression, List<Token> direction) {
    /** Empty unless the cursor is at an {@code ORDER BY}. */
    static List<SortKey> read(TokenCursor cursor) {
        List<SortKey> keys = new ArrayList<>();
        for (boolean more = cursor.accept("ORDER", "BY"); more; more = cursor.accept(",")) {
            keys.add(
                    new SortKey(
                            cursor.expression(
                                    at ->
                                            Stream.of(",", "ASC", "DESC", "NULLS")
                                                    .anyMatch(at::sees)),
                            cursor.until(at -> at.sees(","))));
        }
        return keys;
    }

    /** The clause, or nothing for no keys. */
    public static List<Token> clauseOf(List<SortKey> keys) {
        List<Token> list =
                Token.list(
                        keys.stream()
                                .map(key -> Token.concat(key.expression, key.direction))
                                .toList());
        return list.isEmpty() ? list : Token.concat(list.get(0).generating("ORDER BY"), list);
    }

    public SortKey by(List<Token> other) {
        return new SortKey(other, direction);
    }

    /** Whether it is a position, or reads only columns of these names. */
    boolean readsOnly(List<String> names) {
        return expression.stream()
                .allMatch(
                        token ->
                                !token.is("(")
                                        && !token.is(".")
                                        && (!token.isIdentifier()
                                                || names.contains(token.value())));
    }
}
