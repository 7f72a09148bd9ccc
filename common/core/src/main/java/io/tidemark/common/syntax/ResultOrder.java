package io.tidemark.common.syntax;

import io.tidemark.common.script.Token;
import java.util.ArrayList;
import java.util.List;

/** The {@code ORDER BY} of a {@link GroupedQuery}, moved behind the stream that computes it. */
public final class ResultOrder {
    private final List<StreamStatement.SelectItem> items;
    private final List<SortKey> keys = new ArrayList<>();

    ResultOrder(List<StreamStatement.SelectItem> selected, Aliases aliases, List<SortKey> written) {
        this.items = new ArrayList<>(selected);
        List<String> names = selected.stream().map(item -> item.name().value()).toList();
        for (SortKey key : written) {
            keys.add(
                    key.readsOnly(names)
                            ? key
                            : key.by(List.of(columnFor(aliases.inExpression(key.expression())))));
        }
    }

    private Token columnFor(List<Token> expression) {
        for (StreamStatement.SelectItem item : items) {
            if (Token.sql(item.expression()).equals(Token.sql(expression))) {
                return item.name();
            }
        }
        Token name = expression.get(0).named("$order" + items.size());
        items.add(new StreamStatement.SelectItem(expression, name));
        return name;
    }

    /** What the stream selects: the query's items, and then each key that is not among them. */
    List<StreamStatement.SelectItem> items() {
        return List.copyOf(items);
    }

    /** The clause over the stream's result, or nothing. */
    public List<Token> clause() {
        return SortKey.clauseOf(keys);
    }
}
