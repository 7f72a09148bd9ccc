package io.tidemark.merge.clickhouse;

import io.tidemark.merge.table.TargetColumn;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Spells a key whose columns may be NULL. {@code IN} finds no NULL, and an old server sorts by no
 * such column, so there the column {@code c} is the pair {@code assumeNotNull(c), isNull(c)}.
 */
final class SortingKey {
    private SortingKey() {}

    static boolean isNullable(TargetColumn column) {
        return column.type().contains("Nullable(");
    }

    static String nullable(String type) {
        return type.contains("Nullable(")
                ? type
                : "Nullable(" + type.replaceFirst("^LowCardinality\\((.*)\\)$", "$1") + ")";
    }

    /** Values that are never NULL, and are equal for two keys only if the keys are. */
    static String comparable(List<String> names, List<TargetColumn> like) {
        List<String> values = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            String name = ClickHouseSession.quoted(names.get(i));
            values.add(
                    isNullable(like.get(i))
                            ? "assumeNotNull(%s), isNull(%1$s)".formatted(name)
                            : name);
        }
        return String.join(", ", values);
    }

    /**
     * The columns of a {@code sorting_key}, in order. An expression gives its text, which names
     * none.
     */
    static Set<String> columnsOf(DdlExpression sortingKey) {
        List<DdlExpression> items =
                sortingKey.items().stream().map(item -> item.before("DESC")).toList();
        Set<String> columns = new LinkedHashSet<>();
        for (int i = 0; i < items.size(); i++) {
            Optional<String> value = argumentOf("assumeNotNull", items.get(i));
            if (value.isPresent()
                    && i + 1 < items.size()
                    && value.equals(tested(items.get(i + 1)))) {
                columns.add(value.get());
                i++;
            } else {
                columns.add(items.get(i).name());
            }
        }
        return columns;
    }

    /** A current server prints {@code isNull(c)} as {@code c IS NULL}. */
    private static Optional<String> tested(DdlExpression item) {
        return item.after("IS").toString().equals("NULL")
                ? item.before("IS").column()
                : argumentOf("isNull", item);
    }

    private static Optional<String> argumentOf(String function, DdlExpression item) {
        return item.tokens().size() == 4 && item.tokens().get(0).equals(function)
                ? item.arguments().stream().findFirst().flatMap(DdlExpression::column)
                : Optional.empty();
    }
}
