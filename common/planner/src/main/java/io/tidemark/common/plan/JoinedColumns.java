package io.tidemark.common.plan;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.error.Position;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.syntax.WindowColumns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a stream reads of its relations, under names of their own. So {@code o.id} and
 * {@code i.id} become two columns of one row, and a join keeps no other in its state.
 */
final class JoinedColumns {
    private static final Set<String> NO_COLUMNS =
            Set.of("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "DATE", "TIME", "TIMESTAMP");

    /**
     * A column as it is written. Its alias is empty if several relations have it, as under USING.
     */
    private record Reference(String alias, String column) {}

    private final Map<String, RowType> relations;
    private final List<Token> aliases;
    private final Map<Reference, List<Token>> written =
            new TreeMap<>(Comparator.comparing(Reference::alias).thenComparing(Reference::column));
    private final Map<Reference, String> names = new HashMap<>();

    /**
     * Takes each relation's columns by its alias, and the tokens that may name an item of the
     * select list.
     */
    JoinedColumns(
            Map<String, RowType> relations, Stream<List<Token>> expressions, List<Token> aliases) {
        this.aliases = aliases;
        this.relations = relations;
        expressions.forEach(
                tokens ->
                        rewrite(
                                tokens,
                                (reference, spelt) -> {
                                    written.putIfAbsent(reference, spelt);
                                    return spelt;
                                }));
        for (Reference reference : written.keySet()) {
            boolean shared =
                    written.keySet().stream()
                            .anyMatch(
                                    other ->
                                            !other.equals(reference)
                                                    && other.column.equals(reference.column));
            names.put(
                    reference,
                    shared && !reference.alias.isEmpty()
                            ? reference.alias + "." + reference.column
                            : reference.column);
        }
    }

    /** The expression over the joined row. */
    List<Token> rewrite(List<Token> tokens) {
        return rewrite(
                tokens,
                (reference, spelt) ->
                        // Outside an aggregate it is the stream's own, whatever its relations have.
                        WindowColumns.has(spelt.get(0))
                                ? spelt
                                : List.of(
                                        new Token(
                                                Token.Kind.NAME,
                                                requireNonNull(names.get(reference)),
                                                spelt.get(0).position(),
                                                spelt.get(0).spaced())));
    }

    private List<Token> rewrite(
            List<Token> tokens, BiFunction<Reference, List<Token>, List<Token>> replacement) {
        List<Token> rewritten = new ArrayList<>();
        for (TokenCursor cursor = new TokenCursor(tokens); !cursor.atEnd(); ) {
            TokenCursor start = cursor.copy();
            Reference reference = read(cursor);
            rewritten.addAll(
                    reference == null
                            ? cursor.since(start)
                            : replacement.apply(reference, cursor.since(start)));
        }
        return rewritten;
    }

    /** Passes one token or one reference. */
    private @Nullable Reference read(TokenCursor cursor) {
        boolean isField = cursor.previous().is(".");
        Token token = cursor.next();
        if (isField
                || !token.isIdentifier()
                || cursor.sees("(")
                || NO_COLUMNS.stream().anyMatch(token::is)) {
            return null;
        }
        if (relations.containsKey(token.value()) && cursor.accept(".")) {
            Token column = cursor.identifier("a column's name");
            // Flink reports one that does not exist.
            return new Reference(token.value(), column.value());
        }
        List<String> owners = ownersOf(token.value());
        return owners.isEmpty()
                        || (owners.size() > 1
                                && (WindowColumns.has(token) || aliases.contains(token)))
                ? null
                : new Reference(owners.size() == 1 ? owners.get(0) : "", token.value());
    }

    private List<String> ownersOf(String column) {
        return relations.keySet().stream()
                .filter(alias -> requireNonNull(relations.get(alias)).getFieldIndex(column) >= 0)
                .toList();
    }

    /** In an order that no edit of the expressions changes. */
    SqlText selectList(Position start) {
        SqlText list = new SqlText(start);
        written.forEach(
                (reference, spelt) ->
                        list.add(list.sql().isEmpty() ? "SELECT " : ", ")
                                .add(spelt)
                                .add(" AS " + Token.quote(requireNonNull(names.get(reference)))));
        return list;
    }
}
