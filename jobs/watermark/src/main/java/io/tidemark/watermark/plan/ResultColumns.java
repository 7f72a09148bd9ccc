package io.tidemark.watermark.plan;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.script.Token;
import io.tidemark.common.syntax.StreamStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;

/**
 * The visible columns of a result: the select list with {@code *} spelt out, and any missing key.
 */
final class ResultColumns {
    private record Item(String name, List<Token> expression) {}

    private final StreamStatement stream;
    private final RowType source;
    private final List<Item> items = new ArrayList<>();

    ResultColumns(StreamStatement stream, RowType source, List<String> key) {
        this.stream = stream;
        this.source = source;
        stream.items().forEach(this::addSelected);
        for (String column : key) {
            if (positionsOf(column).isEmpty()) {
                items.add(new Item(freeName(column), reference(column, stream.name())));
            }
        }
    }

    private void addSelected(StreamStatement.SelectItem item) {
        List<Token> tokens = unqualified(item.expression());
        Token first = tokens.get(0);
        Token alias = item.alias();
        if (first.is("DISTINCT")) {
            throw first.error(
                    "a stream has no DISTINCT. Remove it, or drop the repeats in a view before the"
                            + " stream.");
        } else if (alias != null) {
            add(alias.value(), item.expression(), alias);
        } else if (tokens.size() == 1 && first.is("*")) {
            source.getFieldNames().forEach(column -> add(column, reference(column, first), first));
        } else {
            add(Token.sql(tokens).replace("`", ""), item.expression(), first);
        }
    }

    private void add(String name, List<Token> expression, Token place) {
        if (names().contains(name)) {
            throw place.error("two columns are called '" + name + "'. Rename one with AS.");
        }
        items.add(new Item(name, expression));
    }

    private static List<Token> reference(String column, Token place) {
        return List.of(new Token(Token.Kind.NAME, column, place.position(), true));
    }

    /** Drops the table's name from {@code m.id} and {@code m.*}. */
    private List<Token> unqualified(List<Token> tokens) {
        return tokens.size() == 3
                        && tokens.get(0).value().equals(stream.fromAlias().value())
                        && tokens.get(1).is(".")
                ? tokens.subList(2, 3)
                : tokens;
    }

    List<String> names() {
        return items.stream().map(Item::name).toList();
    }

    List<List<Token>> expressions() {
        return items.stream().map(Item::expression).toList();
    }

    /** A name like the given one, that no column has. */
    String freeName(String wanted) {
        return names().contains(wanted) ? freeName(wanted + "_") : wanted;
    }

    /** Where a column of the source stands as it is. */
    List<Integer> positionsOf(String column) {
        return IntStream.range(0, items.size())
                .filter(i -> spelling(items.get(i).expression()).equals(Token.quote(column)))
                .boxed()
                .toList();
    }

    /** An expression without its layout and letter case. */
    String spelling(List<Token> tokens) {
        return unqualified(tokens).stream().map(this::spelling).collect(joining(" "));
    }

    private String spelling(Token token) {
        if (token.isIdentifier() && source.getFieldIndex(token.value()) >= 0) {
            return Token.quote(token.value());
        }
        return token.kind() == Token.Kind.WORD ? token.upperCase() : token.sql();
    }
}
