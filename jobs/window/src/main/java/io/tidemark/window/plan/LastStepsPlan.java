package io.tidemark.window.plan;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.plan.StreamContext;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.syntax.WindowClause;
import io.tidemark.window.engine.PreviousRows;
import io.tidemark.window.operator.ResultShape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Plans {@code HAVING} and {@code lag}, which come after {@code FILL}. So the select list is run in
 * two parts: first the columns that one window gives alone, and then the rest over those.
 *
 * <p>As in SQL, {@code lag} sees only the windows that {@code HAVING} lets through. A {@code
 * HAVING} that itself has a {@code lag} comes after it.
 */
final class LastStepsPlan {
    private final StreamContext input;
    private final SelectList select;
    private final WindowClause.@Nullable Fill fill;
    private final List<SelectList.Item> columns = new ArrayList<>();
    private final List<List<Token>> items;
    private final List<List<Token>> lags;
    private final List<Token> having;

    LastStepsPlan(StreamContext input, SelectList select, WindowClause.@Nullable Fill fill) {
        this.input = input;
        this.select = select;
        this.fill = fill;
        select.items().stream()
                .filter(item -> !SelectList.mentions(item.tokens(), "$l"))
                // Without FILL an expression can wait for HAVING, which may be there to guard it.
                .filter(item -> fill != null || item.tokens().size() == 1)
                .forEach(columns::add);
        this.items =
                select.items().stream()
                        .map(
                                item ->
                                        columns.contains(item)
                                                ? List.of(item.tokens().get(0).named(item.name()))
                                                : overColumns(item.tokens()))
                        .toList();
        this.lags = select.lags().stream().map(this::overColumns).toList();
        this.having = overColumns(select.having());
        if (lags.size() > PreviousRows.MOST_LOOKBACKS) {
            throw lags.get(PreviousRows.MOST_LOOKBACKS)
                    .get(0)
                    .error(
                            "a stream has at most %s different lags. Split it into several."
                                    .formatted(PreviousRows.MOST_LOOKBACKS));
        }
    }

    /** The first part. */
    List<SelectList.Item> columns() {
        return columns;
    }

    private List<Token> overColumns(List<Token> tokens) {
        List<Token> rewritten = new ArrayList<>();
        for (int at = 0; at < tokens.size(); ) {
            List<Token> rest = tokens.subList(at, tokens.size());
            Token token = rest.get(0);
            SelectList.Item column =
                    columns.stream()
                            .filter(
                                    item ->
                                            item.tokens().stream().anyMatch(SelectList::isReference)
                                                    && begins(rest, item.tokens(), rewritten))
                            .max(Comparator.comparingInt(item -> item.tokens().size()))
                            .orElseGet(
                                    () ->
                                            SelectList.isReference(token)
                                                            && !token.value().startsWith("$l")
                                                    ? addColumn(token)
                                                    : null);
            rewritten.add(column == null ? token : token.named(column.name()));
            at += column == null ? 1 : column.tokens().size();
        }
        return rewritten;
    }

    private boolean begins(List<Token> rest, List<Token> item, List<Token> before) {
        return item.size() <= rest.size()
                && select.textOf(rest.subList(0, item.size())).equals(select.textOf(item))
                && Precedence.standsAlone(before, rest, item.size());
    }

    private SelectList.Item addColumn(Token reference) {
        if (fill != null && reference.value().startsWith("$a")) {
            throw reference.error(
                    "FILL gives an empty window only its selected columns, so this has no value"
                            + " there. Select it as a column of its own too.");
        }
        SelectList.Item column = new SelectList.Item("$c" + columns.size(), List.of(reference));
        columns.add(column);
        return column;
    }

    /** Takes the type of the first part. */
    ResultShape.LastSteps compile(RowType first) {
        boolean filtersLast = lags.isEmpty() || SelectList.mentions(having, "$l");
        RowProgram filter = new RowProgram(List.of(), first);
        List<RowType.RowField> lagged = new ArrayList<>(first.getFields());
        if (!lags.isEmpty()) {
            SqlText arguments = input.selectList().add("*");
            for (int i = 0; i < lags.size(); i++) {
                arguments.add(", ").add(lags.get(i)).add(" AS `$argument" + i + "`");
            }
            filter = input.select(arguments, shapeOf(first), filtersLast ? List.of() : having);
            lagged = new ArrayList<>(filter.resultType().getFields());
            for (int i = 0; i < lags.size(); i++) {
                lagged.add(
                        new RowType.RowField(
                                SelectList.lagColumn(i), lagged.get(columns.size() + i).getType()));
            }
        }
        SqlText list = input.selectList();
        for (int i = 0; i < items.size(); i++) {
            list.add(i == 0 ? "" : ", ")
                    .add(items.get(i))
                    .add(" AS " + Token.quote(select.items().get(i).name()));
        }
        RowType rows = new RowType(lagged);
        return new ResultShape.LastSteps(
                filter,
                lags.size(),
                rows,
                input.select(list, shapeOf(rows), filtersLast ? having : List.of()));
    }

    private TableShape shapeOf(RowType rows) {
        return new TableShape(input.name(), rows, List.of());
    }
}
