package io.tidemark.common.syntax;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Finds each {@code SELECT} of a statement, innermost first, and lets another take its place. */
public final class QueryBlocks {
    private static final List<String> COMBINERS = List.of("UNION", "INTERSECT", "EXCEPT", "MINUS");
    private static final List<String> LIMITS = List.of("LIMIT", "FETCH", "OFFSET");

    /** Gives a block's replacement, or the block. */
    public interface Rewrite {
        /** {@code tables} turns the names of a {@code WITH} around the block into subqueries. */
        List<Token> apply(List<Token> block, UnaryOperator<List<Token>> tables);
    }

    private final Rewrite rewrite;

    private QueryBlocks(Rewrite rewrite) {
        this.rewrite = rewrite;
    }

    public static List<Token> rewrite(List<Token> statement, Rewrite rewrite) {
        return new QueryBlocks(rewrite).level(statement, List.of());
    }

    /**
     * Takes the definitions of the enclosing WITH clauses, each from its name to its closing
     * bracket.
     */
    private List<Token> level(List<Token> tokens, List<List<Token>> outer) {
        List<List<Token>> defined = new ArrayList<>(outer);
        List<Token> inner = new ArrayList<>();
        int definition = -1;
        for (TokenCursor cursor = new TokenCursor(tokens); !cursor.atEnd(); ) {
            if (!cursor.sees("(")) {
                Token token = cursor.next();
                inner.add(token);
                boolean continues = definition >= 0 && token.is(",");
                definition =
                        (token.is("WITH") && !cursor.sees("(") && !cursor.sees("META")) || continues
                                ? inner.size()
                                : token.is("SELECT") ? -1 : definition;
                continue;
            }
            boolean isBody = definition >= 0 && cursor.previous().is("AS");
            List<Token> brackets = cursor.bracketed();
            inner.add(brackets.get(0));
            inner.addAll(level(brackets.subList(1, brackets.size() - 1), defined));
            inner.add(brackets.get(brackets.size() - 1));
            if (isBody) {
                defined.add(List.copyOf(inner.subList(definition, inner.size())));
            }
        }
        return blocks(inner, defined);
    }

    private List<Token> blocks(List<Token> tokens, List<List<Token>> defined) {
        List<Token> rewritten = new ArrayList<>();
        // An ORDER BY after a UNION sorts all of it, and is no part of the last block.
        boolean combined =
                new TokenCursor(tokens).until(at -> seesAny(at, COMBINERS)).size() < tokens.size();
        for (TokenCursor cursor = new TokenCursor(tokens); !cursor.atEnd(); ) {
            rewritten.addAll(cursor.until(at -> at.sees("SELECT")));
            TokenCursor start = cursor.copy();
            cursor.until(
                    at -> seesAny(at, COMBINERS) || seesAny(at, LIMITS) || at.sees("ORDER", "BY"));
            if (!combined && cursor.sees("ORDER", "BY")) {
                cursor.until(at -> seesAny(at, LIMITS));
            }
            List<Token> block = cursor.since(start);
            rewritten.addAll(
                    block.isEmpty() ? block : rewrite.apply(block, from -> inline(from, defined)));
        }
        return rewritten;
    }

    private static boolean seesAny(TokenCursor at, List<String> keywords) {
        return !at.previous().is(".") && keywords.stream().anyMatch(at::sees);
    }

    private static List<Token> inline(List<Token> tokens, List<List<Token>> defined) {
        List<Token> inlined = new ArrayList<>();
        List<String> names = defined.stream().map(definition -> definition.get(0).value()).toList();
        for (TokenCursor cursor = new TokenCursor(tokens); !cursor.atEnd(); ) {
            boolean namesTable = cursor.previous().is("FROM") || cursor.previous().is("JOIN");
            Token token = cursor.next();
            int index =
                    namesTable && token.isIdentifier() && !cursor.sees(".")
                            ? names.lastIndexOf(token.value())
                            : -1;
            if (index < 0) {
                inlined.add(token);
                continue;
            }
            for (int i = 0; i <= index; i++) {
                inlined.addAll(
                        Token.concat(token.generating(i == 0 ? "(WITH" : ","), defined.get(i)));
            }
            inlined.addAll(
                    Token.concat(
                            token.generating("SELECT * FROM"),
                            List.of(token.named(token.value())),
                            token.generating(")")));
            if (!cursor.sees("AS") && !FromClause.seesBareAlias(cursor)) {
                inlined.addAll(
                        Token.concat(token.generating("AS"), List.of(token.named(token.value()))));
            }
        }
        return inlined;
    }
}
