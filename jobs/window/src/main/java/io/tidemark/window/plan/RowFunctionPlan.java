package io.tidemark.window.plan;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.lateness.WindowEnds;
import io.tidemark.common.plan.StreamContext;
import io.tidemark.common.plan.StreamPlanner;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.syntax.StreamOptions;
import io.tidemark.common.syntax.StreamStatement;
import io.tidemark.window.engine.Lookback;
import io.tidemark.window.engine.PreviousRows;
import io.tidemark.window.operator.RowFunctionStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * The plan of a stream that has {@code diff}, {@code derivative} or {@code lag} and no window. Its
 * result has a row for each of the source's. Its key is the partition and the source's key.
 */
final class RowFunctionPlan {
    private static final String TIME = "$time";

    private record Item(String name, List<Token> expression) {}

    private final StreamStatement stream;
    private final StreamContext input;
    private final List<SourceExpression> partitionKeys;
    private final List<Item> items = new ArrayList<>();
    private final List<List<Integer>> key = new ArrayList<>();
    private final Map<String, RowFunctionCall> calls = new LinkedHashMap<>();
    private final Map<String, SourceExpression> inputs = new LinkedHashMap<>();
    private final EntryColumns entry;

    RowFunctionPlan(StreamStatement stream, StreamContext input) {
        this.stream = stream;
        this.input = input;
        refuseWhatNeedsWindows();
        this.partitionKeys =
                stream.partitionBy().stream()
                        .map(SourceExpression::unwrapped)
                        .map(this::expression)
                        .toList();
        stream.items().forEach(this::addSelected);
        Stream.concat(partitionKeys.stream(), input.key().stream().map(this::column))
                .forEach(part -> key.add(positionsOrAppend(part)));
        // The first pass only finds the inputs, whose types the second one needs.
        Stream.concat(items.stream().map(Item::expression), Stream.of(stream.having()))
                .forEach(tokens -> rewrite(tokens, call -> "0"));
        if (calls.size() > PreviousRows.MOST_LOOKBACKS) {
            throw stream.position()
                    .error(
                            "a stream has at most %s different calls of diff, derivative and lag. Split it into several."
                                    .formatted(PreviousRows.MOST_LOOKBACKS));
        }
        this.entry =
                new EntryColumns(input, partitionKeys, List.copyOf(inputs.values()), List.of());
    }

    private void refuseWhatNeedsWindows() {
        stream.expressions()
                .forEach(tokens -> AggregateCall.refuseIn(tokens, "a stream without a window"));
        RowFunctionCall.refuseIn(stream.where(), "WHERE");
        stream.partitionBy().forEach(tokens -> RowFunctionCall.refuseIn(tokens, "PARTITION BY"));
        StreamOptions.Trigger trigger = stream.options().trigger();
        if (trigger != StreamOptions.Trigger.DEFAULT && trigger != StreamOptions.Trigger.AT_ONCE) {
            throw stream.position()
                    .error(
                            "diff, derivative and lag give each row's result at once, and correct it later. Remove TRIGGER %s."
                                    .formatted(trigger));
        }
    }

    private void addSelected(StreamStatement.SelectItem item) {
        List<Token> tokens = item.expression();
        if (tokens.get(tokens.size() - 1).is("*")) {
            input.columns()
                    .getFieldNames()
                    .forEach(column -> add(tokens.get(0).named(column), column(column).tokens()));
        } else {
            add(item.name(), tokens);
        }
    }

    private void add(Token name, List<Token> expression) {
        if (isTaken(name.value())) {
            throw name.error("two columns are called " + name + ". Rename one with AS.");
        }
        items.add(new Item(name.value(), expression));
    }

    private boolean isTaken(String name) {
        return items.stream().anyMatch(item -> item.name().equals(name));
    }

    private List<Integer> positionsOrAppend(SourceExpression part) {
        if (positionsOf(part).isEmpty()) {
            String name = StreamStatement.SelectItem.nameOf(part.tokens());
            while (isTaken(name)) {
                name += "_";
            }
            items.add(new Item(name, part.tokens()));
        }
        return positionsOf(part);
    }

    private List<Integer> positionsOf(SourceExpression part) {
        return IntStream.range(0, items.size())
                .filter(i -> expression(items.get(i).expression()).text().equals(part.text()))
                .boxed()
                .toList();
    }

    StreamPlanner.Result result() {
        List<Lookback> lookbacks = calls.values().stream().map(call -> call.bind(entry)).toList();
        List<Integer> times =
                input.readsStream() ? List.of() : positionsOf(column(input.eventTimeColumn()));
        SqlText list = input.selectList();
        for (int i = 0; i < items.size(); i++) {
            list.add(i == 0 ? "" : ", ")
                    .add(rewrite(items.get(i).expression(), this::sqlOf))
                    .add(" AS " + Token.quote(items.get(i).name()));
        }
        TableShape rows = rows();
        RowProgram select =
                input.select(
                        times.isEmpty() ? list.add(", " + Token.quote(TIME)) : list,
                        rows,
                        rewrite(stream.having(), this::sqlOf));
        List<Integer> order = entry.orderColumns();
        RowFunctionStream planned =
                new RowFunctionStream(
                        input.admit(entry.projection(), WindowEnds.BY_OWN_TIME),
                        partitionKeys.size(),
                        new PreviousRows.Spec(
                                lookbacks,
                                entry.count(),
                                order.size() > 1
                                        ? order.subList(1, order.size()).stream().toList()
                                        : order),
                        rows,
                        select,
                        signature());
        return new StreamPlanner.Result(
                select.resultType(),
                items.size(),
                times.isEmpty() ? items.size() : times.get(0),
                input.key().isEmpty()
                        ? List.of()
                        : key.stream()
                                .map(columns -> new StreamPlanner.KeyPart(columns, false))
                                .toList(),
                null,
                chosenKey -> planned.addTo(input.changes(), input.job(), input.uid()));
    }

    private TableShape rows() {
        List<RowType.RowField> columns = new ArrayList<>();
        for (int i = 0; i < partitionKeys.size(); i++) {
            columns.add(
                    new RowType.RowField(SelectList.partitionColumn(i), entry.partitionType(i)));
        }
        columns.add(new RowType.RowField(TIME, entry.typeOf(null)));
        inputs.values()
                .forEach(
                        value ->
                                columns.add(
                                        new RowType.RowField(
                                                columnOf(value), entry.typeOf(value))));
        calls.values()
                .forEach(
                        call ->
                                columns.add(
                                        new RowType.RowField(
                                                columnOf(call), call.lookbackType(entry))));
        return new TableShape(input.name(), new RowType(columns), List.of());
    }

    /** The expression over {@link #rows}. Registers its inputs and its calls. */
    private List<Token> rewrite(List<Token> tokens, Function<RowFunctionCall, String> sqlOfCall) {
        List<Token> rewritten = new ArrayList<>();
        for (TokenCursor cursor = new TokenCursor(tokens); !cursor.atEnd(); ) {
            if (RowFunctionCall.isAt(cursor)) {
                RowFunctionCall call = RowFunctionCall.read(cursor, this::expression);
                calls.putIfAbsent(call.text(), call);
                inputs.putIfAbsent(call.argument().text(), call.argument());
                rewritten.addAll(call.name().generating(sqlOfCall.apply(call)));
                continue;
            }
            boolean isField = cursor.previous().is(".");
            Token token = cursor.next();
            boolean qualified =
                    token.isIdentifier()
                            && token.value().equals(stream.fromAlias().value())
                            && cursor.accept(".");
            if (qualified) {
                token = cursor.identifier("a column's name");
            }
            rewritten.addAll(
                    isField || cursor.sees("(")
                            ? List.of(token)
                            : resolve(
                                    token,
                                    !qualified && tokens.equals(stream.having()),
                                    sqlOfCall));
        }
        return rewritten;
    }

    private List<Token> resolve(
            Token token, boolean seesAliases, Function<RowFunctionCall, String> sqlOfCall) {
        for (Item item : seesAliases && token.isIdentifier() ? items : List.<Item>of()) {
            if (item.name().equals(token.value())) {
                return Token.concat(
                        token.generating("("),
                        rewrite(item.expression(), sqlOfCall),
                        token.generating(")"));
            }
        }
        if (!SourceExpression.namesColumn(token, input.columns())) {
            return List.of(token);
        }
        SourceExpression column = expression(List.of(token));
        int partitionKey = SourceExpression.texts(partitionKeys).indexOf(column.text());
        if (partitionKey >= 0) {
            return List.of(token.named(SelectList.partitionColumn(partitionKey)));
        }
        inputs.putIfAbsent(column.text(), column);
        return List.of(token.named(columnOf(column)));
    }

    private String sqlOf(RowFunctionCall call) {
        return call.sql(Token.quote(columnOf(call.argument())), Token.quote(columnOf(call)), entry);
    }

    private String columnOf(SourceExpression value) {
        return "$i" + List.copyOf(inputs.keySet()).indexOf(value.text());
    }

    private String columnOf(RowFunctionCall call) {
        return SelectList.lagColumn(List.copyOf(calls.keySet()).indexOf(call.text()));
    }

    private StateSignature signature() {
        return input.signature()
                .with(Clause.WHERE, expression(stream.where()).text())
                .with(Clause.PARTITION_BY, String.join(", ", SourceExpression.texts(partitionKeys)))
                .with(
                        Clause.SELECT,
                        items.stream()
                                .map(item -> expression(item.expression()).text())
                                .collect(joining(", ")))
                .withOptional(Clause.HAVING, havingText())
                .with(
                        Clause.INPUT_TYPES,
                        entry.projection().resultType().getChildren().stream()
                                .map(LogicalType::asSerializableString)
                                .collect(joining(", ")));
    }

    /** With what its aliases stand for. */
    private String havingText() {
        return expression(stream.having()).text()
                + items.stream()
                        .filter(
                                item ->
                                        stream.having().stream()
                                                .anyMatch(
                                                        token ->
                                                                token.isIdentifier()
                                                                        && token.value()
                                                                                .equals(
                                                                                        item
                                                                                                .name())))
                        .map(
                                item ->
                                        ", where "
                                                + item.name()
                                                + " is "
                                                + expression(item.expression()).text())
                        .collect(joining());
    }

    private SourceExpression column(String name) {
        return expression(List.of(stream.name().named(name)));
    }

    private SourceExpression expression(List<Token> tokens) {
        return SourceExpression.of(tokens, stream, input.columns());
    }
}
