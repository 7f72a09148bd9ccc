package io.tidemark.window.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Moment;
import io.tidemark.window.oracle.Line;
import io.tidemark.window.oracle.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The table that an engine's changes leave. Each change must follow from the one before it. */
final class CheckedResults implements ResultCollector {
    private record Key(Bytes partition, Moment time, int sequence) {}

    private final Statement statement;
    private final List<Aggregate> aggregates;
    private final Map<Key, ResultRow> rows = new HashMap<>();
    private final Set<Key> changed = new HashSet<>();
    long changes;
    long repeatedKeys;
    int unfilledGaps;

    CheckedResults(Statement statement, List<Aggregate> aggregates) {
        this.statement = statement;
        this.aggregates = aggregates;
    }

    @Override
    public void change(Bytes partition, @Nullable ResultRow before, @Nullable ResultRow after) {
        assertThat(after).as("a change that alters nothing").isNotEqualTo(before);
        Key key = keyOf(partition, after != null ? after : before);
        ResultRow held = after == null ? rows.remove(key) : rows.put(key, after);
        assertThat(before).as("the row that was last sent").isEqualTo(held);
        changes++;
        repeatedKeys += changed.add(key) ? 0 : 1;
    }

    /** Checks each old image without the aggregates that it was sent without. */
    ResultCollector takingAdded(List<Boolean> isAdded) {
        return (partition, before, after) ->
                change(
                        partition,
                        before instanceof ResultRow.Window old ? without(isAdded, old) : null,
                        after);
    }

    private static ResultRow without(List<Boolean> isAdded, ResultRow.Window window) {
        ByteReader in = new ByteReader(window.values().array());
        ByteWriter out = new ByteWriter();
        for (boolean added : isAdded) {
            int from = in.offset();
            in.skip();
            out.append(window.values().array(), from, added ? from : in.offset());
        }
        return new ResultRow.Window(
                window.start(), window.end(), window.sequence(), new Bytes(out.toArray()));
    }

    @Override
    public void leftUnfilled(ResultRow.Window next) {
        unfilledGaps++;
    }

    void startCounting() {
        changed.clear();
        changes = 0;
        repeatedKeys = 0;
    }

    private Key keyOf(Bytes partition, ResultRow row) {
        return new Key(
                partition,
                statement.keyedByEnd() ? row.end() : row.start(),
                row instanceof ResultRow.Window window ? window.sequence() : 0);
    }

    List<Line> table() {
        return rows.entrySet().stream()
                .map(
                        row ->
                                lineOf(
                                        new ByteReader(row.getKey().partition().array()).readInt(),
                                        row.getValue()))
                .toList();
    }

    private @Nullable Line lineOf(int place, @Nullable ResultRow row) {
        if (row instanceof ResultRow.Gap gap) {
            return Line.filled(
                    place,
                    gap.start().ms(),
                    gap.end().ms(),
                    statement.fill(),
                    lineOf(place, gap.previous()),
                    lineOf(place, gap.next()),
                    aggregates.size());
        }
        return row instanceof ResultRow.Window window
                ? new Line(
                        place,
                        window.start().ms(),
                        window.end().ms(),
                        window.sequence(),
                        Specs.decode(window.values(), aggregates))
                : null;
    }
}
