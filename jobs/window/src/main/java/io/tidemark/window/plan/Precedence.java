package io.tidemark.window.plan;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells whether a run of tokens is one operand of the expression around it. */
final class Precedence {
    private static final Set<String> BOUNDS =
            Set.of("(", ")", ",", "AS", "CASE", "WHEN", "THEN", "ELSE", "END");

    /** These bind less tightly than any arithmetic. */
    private static final Set<String> CONDITION_WORDS =
            Set.of("=", "<", ">", "AND", "OR", "NOT", "IS", "IN", "LIKE", "SIMILAR", "BETWEEN");

    private Precedence() {}

    /** {@code a + b} is not a part of {@code a + b * 2}, but a name or a call binds tightest. */
    static boolean standsAlone(List<Token> before, List<Token> rest, int length) {
        Token left = before.isEmpty() ? null : before.get(before.size() - 1);
        Token right = length < rest.size() ? rest.get(length) : null;
        if ((left != null && left.is(".")) || (right != null && right.is("("))) {
            return false;
        }
        List<Token> run = rest.subList(0, length);
        boolean name = length == 1 || (length == 3 && run.get(1).is("."));
        boolean call =
                length > 2
                        && run.get(1).is("(")
                        && new TokenCursor(run.subList(2, length)).until(at -> at.sees(")")).size()
                                == length - 3;
        boolean arithmetic =
                run.stream()
                        .filter(token -> token.kind() != Token.Kind.STRING)
                        .noneMatch(token -> CONDITION_WORDS.contains(token.upperCase()));
        return name || call || (bounds(left, arithmetic) && bounds(right, arithmetic));
    }

    private static boolean bounds(@Nullable Token neighbour, boolean arithmetic) {
        return neighbour == null
                || BOUNDS.stream().anyMatch(neighbour::is)
                || (arithmetic && CONDITION_WORDS.stream().anyMatch(neighbour::is));
    }
}
