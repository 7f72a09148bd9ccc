package io.tidemark.window.operator;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.state.Clause;
import io.tidemark.common.state.StateSignature;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The one edit of a select list that keeps the stream's state: added columns, whose new aggregates
 * come last and read only values that the stream already holds.
 *
 * @param aggregates in the order in which they are written
 * @param windowInputs the values that the stream holds for its window, ahead of the aggregates'
 * @param mayGrow false if the stream's kind rules that out
 */
public record GrowingSelect(
        List<Call> aggregates, List<String> items, List<String> windowInputs, boolean mayGrow)
        implements StateSignature.EditRule {
    private static final String COMMA = ", ";

    /** An aggregate, and the values that it reads. */
    public record Call(String text, List<String> inputs, boolean needsValues)
            implements Serializable {}

    /** What an edit has added: to the engine's aggregates, and to the result's columns. */
    record Growth(List<Boolean> isAddedAggregate, List<Integer> addedColumns) {}

    public StateSignature addTo(StateSignature signature) {
        return signature
                .withEditable(Clause.AGGREGATES, textOf(aggregates), this)
                .withEditable(Clause.SELECT, String.join(COMMA, items), this);
    }

    private static String textOf(List<Call> calls) {
        return calls.stream().map(Call::text).collect(joining(COMMA));
    }

    @Override
    public boolean allows(Map<String, String> stored) {
        return growthSince(stored).isPresent();
    }

    Optional<Growth> growthSince(Map<String, String> stored) {
        return IntStream.range(0, mayGrow ? aggregates.size() : 0)
                .mapToObj(count -> aggregates.subList(0, count))
                .filter(
                        earlier ->
                                textOf(earlier).equals(stored.get(Clause.AGGREGATES.id()))
                                        && valuesHeldFor(earlier).equals(valuesHeldFor(aggregates)))
                .findFirst()
                .flatMap(
                        earlier ->
                                columnsAddedTo(Clause.SELECT.in(stored))
                                        .map(
                                                columns ->
                                                        new Growth(
                                                                inEngineOrder(aggregates)
                                                                        .map(
                                                                                call ->
                                                                                        !earlier
                                                                                                .contains(
                                                                                                        call))
                                                                        .toList(),
                                                                columns)));
    }

    private static Stream<Call> inEngineOrder(List<Call> calls) {
        return calls.stream().sorted(Comparator.comparing(Call::needsValues));
    }

    private List<String> valuesHeldFor(List<Call> calls) {
        return Stream.concat(
                        windowInputs.stream(),
                        inEngineOrder(calls).flatMap(call -> call.inputs().stream()))
                .distinct()
                .toList();
    }

    /** Empty unless all earlier columns are still there, in their order. */
    private Optional<List<Integer>> columnsAddedTo(String earlier) {
        List<Integer> added = new ArrayList<>();
        String rest = earlier + COMMA;
        for (int column = 0; column < items.size(); column++) {
            if (rest.startsWith(items.get(column) + COMMA)) {
                rest = rest.substring(items.get(column).length() + COMMA.length());
            } else {
                added.add(column);
            }
        }
        return rest.isEmpty() ? Optional.of(added) : Optional.empty();
    }
}
