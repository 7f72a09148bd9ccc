package io.tidemark.common.syntax;

import io.tidemark.common.error.Position;
import io.tidemark.common.script.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A parsed {@code CREATE STREAM}.
 *
 * @param where empty if there is none
 * @param having likewise
 */
public record StreamStatement(
        Position position,
        Token name,
        boolean ifNotExists,
        StreamOptions options,
        WriteTarget target,
        List<SelectItem> items,
        FromClause from,
        List<Token> where,
        List<List<Token>> partitionBy,
        @Nullable WindowClause window,
        TimeChoice time,
        List<Token> having) {

    /** The functions that, without a window, compare each row with the one before it. */
    public static final List<String> ROW_FUNCTIONS = List.of("DIFF", "DERIVATIVE", "LAG");

    /** An expression of the select list, and the name that it was given, if any. */
    public record SelectItem(List<Token> expression, @Nullable Token alias) {
        public Token name() {
            return alias != null ? alias : expression.get(0).named(nameOf(expression));
        }

        /**
         * The name of the column that an expression gives: a bare column's own, or else its
         * spelling.
         */
        public static String nameOf(List<Token> tokens) {
            Token last = tokens.get(tokens.size() - 1);
            boolean bare =
                    last.isIdentifier()
                            && (tokens.size() == 1
                                    || (tokens.size() == 3 && tokens.get(1).is(".")));
            return bare ? last.value() : Token.sql(tokens).replace("`", "");
        }
    }

    public Token fromAlias() {
        return from.first().alias();
    }

    /** Whether all it does is to put rows in the order of their time. */
    public boolean onlyOrders() {
        return window == null
                && Stream.concat(items.stream().map(SelectItem::expression), Stream.of(having))
                        .noneMatch(
                                tokens ->
                                        ROW_FUNCTIONS.stream()
                                                .anyMatch(
                                                        name -> Token.occurIn(tokens, name, "(")));
    }

    /** All that it computes from its rows. None is empty. */
    public Stream<List<Token>> expressions() {
        return Stream.of(
                        items.stream().map(SelectItem::expression),
                        Stream.of(where, having),
                        partitionBy.stream(),
                        Stream.ofNullable(window).flatMap(clause -> clause.expressions().stream()))
                .flatMap(expressions -> expressions)
                .filter(tokens -> !tokens.isEmpty());
    }

    /** With each expression rewritten. The result's columns keep their names. */
    public StreamStatement rewritten(UnaryOperator<List<Token>> rewrite) {
        UnaryOperator<List<Token>> ifAny =
                tokens -> tokens.isEmpty() ? tokens : rewrite.apply(tokens);
        List<SelectItem> selected = new ArrayList<>();
        for (SelectItem item : items) {
            List<Token> expression = rewrite.apply(item.expression());
            selected.add(
                    expression.equals(item.expression())
                            ? item
                            : new SelectItem(expression, item.name()));
        }
        return new StreamStatement(
                position,
                name,
                ifNotExists,
                options,
                target,
                selected,
                from,
                ifAny.apply(where),
                partitionBy.stream().map(rewrite).toList(),
                window == null ? null : window.rewritten(rewrite),
                time,
                ifAny.apply(having));
    }

    public StreamStatement reading(FromClause other, List<Token> condition, TimeChoice by) {
        return new StreamStatement(
                position,
                name,
                ifNotExists,
                options,
                target,
                items,
                other,
                condition,
                partitionBy,
                window,
                by,
                having);
    }

    public StreamStatement partitionedBy(List<List<Token>> keys) {
        return new StreamStatement(
                position,
                name,
                ifNotExists,
                options,
                target,
                items,
                from,
                where,
                keys,
                window,
                time,
                having);
    }
}
