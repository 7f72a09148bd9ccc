package io.tidemark.common.syntax;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.util.ArrayList;
import java.util.List;

/**
 * What a stream reads: one relation, or several that are joined.
 *
 * @param tokens all of it, with the joins' conditions
 */
public record FromClause(List<Relation> relations, List<Token> tokens) {
    private static final List<String> JOIN_WORDS =
            List.of("NATURAL", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "OUTER");

    /**
     * A table, a view, a stream or a subquery.
     *
     * @param path its name with the dots; empty for a subquery
     * @param source its name and hints, or the subquery in its brackets
     */
    public record Relation(List<Token> path, List<Token> source, Token alias) {
        public boolean isSubquery() {
            return path.isEmpty();
        }

        /** Its name without the database; empty for a subquery. */
        public List<Token> lastName() {
            return path.subList(Math.max(path.size() - 1, 0), path.size());
        }
    }

    public static FromClause of(List<Token> path, Token alias) {
        return new FromClause(List.of(new Relation(path, path, alias)), path);
    }

    static FromClause read(TokenCursor cursor) {
        TokenCursor start = cursor.copy();
        List<Relation> relations = new ArrayList<>(List.of(relation(cursor)));
        while (cursor.accept(",") || acceptJoin(cursor)) {
            relations.add(relation(cursor));
            if (cursor.accept("ON") || cursor.accept("USING")) {
                cursor.expression(at -> at.sees(",") || endsRelation(at));
            }
        }
        return new FromClause(relations, cursor.since(start));
    }

    private static Relation relation(TokenCursor cursor) {
        TokenCursor start = cursor.copy();
        boolean subquery = seesSubquery(cursor);
        List<Token> path = subquery ? List.of() : cursor.path("the name of a table or view");
        List<Token> source = new ArrayList<>(path);
        source.addAll(subquery ? cursor.bracketed() : cursor.hints());
        if (cursor.sees("FOR") || cursor.sees("(") || start.sees("LATERAL")) {
            throw start.error(
                    "a stream reads tables, views, streams and subqueries. Put a table function or"
                            + " a lookup in a view before the stream.");
        }
        Token alias = subquery ? start.peek().named("$subquery") : path.get(path.size() - 1);
        if (cursor.accept("AS") || seesBareAlias(cursor)) {
            alias = cursor.identifier("an alias").asName();
        }
        return new Relation(path, source, alias);
    }

    static boolean seesSubquery(TokenCursor at) {
        return at.sees("(", "SELECT")
                || at.sees("(", "WITH")
                || at.sees("(", "(")
                || at.sees("(", "VALUES");
    }

    /**
     * A word is an alias only if a clause or the end follows, so that a typo is not taken for one.
     */
    static boolean seesBareAlias(TokenCursor cursor) {
        if (cursor.atEnd() || !cursor.peek().isIdentifier() || followsAlias(cursor)) {
            return false;
        }
        TokenCursor ahead = cursor.copy();
        ahead.next();
        return ahead.atEnd() || followsAlias(ahead);
    }

    private static boolean followsAlias(TokenCursor at) {
        return at.sees(",") || at.sees("ON") || at.sees("USING") || endsRelation(at);
    }

    private static boolean endsRelation(TokenCursor at) {
        return acceptJoin(at.copy()) || StreamParser.startsClause(at);
    }

    private static boolean acceptJoin(TokenCursor cursor) {
        TokenCursor ahead = cursor.copy();
        JOIN_WORDS.forEach(ahead::accept);
        if (!ahead.sees("JOIN")) {
            return false;
        }
        JOIN_WORDS.forEach(cursor::accept);
        return cursor.accept("JOIN");
    }

    public Relation first() {
        return relations.get(0);
    }

    public boolean isJoin() {
        return relations.size() > 1;
    }

    public Token place() {
        return tokens.get(0);
    }
}
