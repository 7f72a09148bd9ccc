package io.tidemark.window.plan;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.plan.StreamContext;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.syntax.WindowClause;
import io.tidemark.window.operator.ResultShape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Compiles a stream's select list, and what its {@code FILL} puts in an empty window. */
record ResultPlan(
        StreamContext input, SelectList select, List<SelectList.Item> items, TableShape windows) {
    static ResultShape compile(
            StreamContext input,
            SelectList select,
            TableShape windows,
            WindowClause.@Nullable Fill fill) {
        if (select.having().isEmpty() && select.lags().isEmpty()) {
            return new ResultPlan(input, select, select.items(), windows)
                    .compile(fill, rows -> null);
        }
        LastStepsPlan last = new LastStepsPlan(input, select, fill);
        return new ResultPlan(input, select, last.columns(), windows).compile(fill, last::compile);
    }

    private ResultShape compile(
            WindowClause.@Nullable Fill fill,
            Function<RowType, ResultShape.@Nullable LastSteps> last) {
        SqlText list = list((text, column) -> text.add(items.get(column).tokens()));
        refuseBareColumns(list);
        RowProgram program = input.select(list, windows);
        if (fill == null) {
            return new ResultShape(
                    windows, program, List.of(), null, last.apply(program.resultType()));
        }
        List<Integer> filled =
                IntStream.range(0, items.size())
                        .filter(column -> !items.get(column).isKnownWithoutRows())
                        .boxed()
                        .toList();
        return new ResultShape(
                windows,
                program,
                filled,
                compileEmpty(fill, filled, program.resultType()),
                last.apply(program.resultType()));
    }

    private void refuseBareColumns(SqlText list) {
        if (select.bareColumns().isEmpty()) {
            return;
        }
        // A misspelt aggregate also leaves its column bare. Let Flink find that mistake first.
        List<RowType.RowField> withSource = new ArrayList<>(windows.rowType().getFields());
        input.columns().getFields().stream()
                .filter(field -> windows.rowType().getFieldIndex(field.getName()) < 0)
                .forEach(withSource::add);
        input.select(list, new TableShape(input.name(), new RowType(withSource), List.of()));
        Token bare = select.bareColumns().get(0);
        throw bare.error(
                "column %s has many values in a window. Add it to PARTITION BY, or pick one, as in last(%s)."
                        .formatted(bare, bare.value()));
    }

    private RowProgram compileEmpty(WindowClause.Fill fill, List<Integer> filled, RowType result) {
        if (fill.mode() == WindowClause.Fill.Mode.VALUE && fill.values().size() != filled.size()) {
            String names = filled.stream().map(result.getFieldNames()::get).collect(joining(", "));
            throw fill.keyword()
                    .error(
                            "FILL has %s values, but needs %s. Give one for each of these columns: %s."
                                    .formatted(fill.values().size(), filled.size(), names));
        }
        for (int i = 0; i < fill.values().size(); i++) {
            FillValues.check(fill.values().get(i), result.getFields().get(filled.get(i)));
        }
        return input.select(
                list(
                        (text, column) -> {
                            int index = filled.indexOf(column);
                            if (index < 0) {
                                text.add(items.get(column).tokens());
                                return;
                            }
                            text.add("CAST(");
                            (fill.values().isEmpty()
                                            ? text.add("NULL")
                                            : text.add(fill.values().get(index)))
                                    .add(" AS " + typeToFill(result.getTypeAt(column)) + ")");
                        }),
                windows);
    }

    /** A string constant has the length of its text, to which no other value should be cut. */
    private static String typeToFill(LogicalType type) {
        return type.is(LogicalTypeFamily.CHARACTER_STRING) ? "STRING" : type.asSerializableString();
    }

    private SqlText list(BiConsumer<SqlText, Integer> expressions) {
        SqlText list = input.selectList();
        for (int column = 0; column < items.size(); column++) {
            expressions.accept(list.add(column == 0 ? "" : ", "), column);
            list.add(" AS " + Token.quote(items.get(column).name()));
        }
        return list;
    }
}
