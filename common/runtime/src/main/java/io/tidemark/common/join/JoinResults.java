package io.tidemark.common.join;

import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.error.Causes;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.format.message.MessageWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a change of one input does to a join's result. An updated product gives one update for
 * each of its sales. Under an outer join, a row's first match takes the place of its row with
 * NULLs.
 */
final class JoinResults implements AutoCloseable {
    private final JoinSpec spec;
    private final BiPredicate<RowData, RowData> condition;
    private final RowProgram.Running program;
    private final BinaryRows results;
    private final Consumer<Change> changes;
    private final Consumer<Reject> rejects;
    private final JoinedRowData pair = new JoinedRowData();
    private final RowData noLeftRow;
    private final RowData noRightRow;

    /** A row of a delta, and whether it has met a row of the other input. */
    private static final class Probe {
        final BinaryRowData row;
        final boolean added;
        boolean matched;

        Probe(BinaryRowData row, boolean added) {
            this.row = row;
            this.added = added;
        }
    }

    JoinResults(
            JoinSpec spec,
            AbstractStreamOperator<?> host,
            Consumer<Change> changes,
            Consumer<Reject> rejects)
            throws Exception {
        this.spec = spec;
        this.condition = spec.condition().start(host);
        this.program = spec.program().start(host);
        this.results = new BinaryRows(spec.program().resultType());
        this.changes = changes;
        this.rejects = rejects;
        this.noLeftRow = new GenericRowData(spec.left().rowType().getFieldCount());
        this.noRightRow = new GenericRowData(spec.right().rowType().getFieldCount());
    }

    /** For a delta that {@code own} has already taken. */
    void send(JoinSpec.Side side, RowDelta delta, RowBag own, RowBag others) throws Exception {
        if (others.isEmpty() && !spec.input(side).outer()) {
            return;
        }
        List<Probe> removed = probes(side, delta.removed, false);
        List<Probe> added = probes(side, delta.added, true);
        for (int part = 0; part < others.parts(); part++) {
            for (Bytes other : others.part(part)) {
                meet(side, removed, added, rowOf(side.other(), other), own);
            }
        }
        sendUnmatched(side, removed, added);
    }

    /** For rows whose key is NULL. */
    void sendMatchless(JoinSpec.Side side, RowDelta delta) throws Exception {
        sendUnmatched(side, probes(side, delta.removed, false), probes(side, delta.added, true));
    }

    private void meet(
            JoinSpec.Side side, List<Probe> removed, List<Probe> added, RowData other, RowBag own)
            throws Exception {
        int lost = 0;
        int gained = 0;
        for (int i = 0; i < Math.max(removed.size(), added.size()); i++) {
            boolean loses = i < removed.size() && meets(side, removed.get(i), other);
            boolean gains = i < added.size() && meets(side, added.get(i), other);
            lost += loses ? 1 : 0;
            gained += gains ? 1 : 0;
            send(
                    loses ? resultOf(side, removed.get(i).row, other, false) : null,
                    gains ? resultOf(side, added.get(i).row, other, true) : null);
        }
        if (spec.input(side.other()).outer()
                && (lost > 0) != (gained > 0)
                && !hasMoreMatches(side, own, other, gained)) {
            BinaryRowData alone = resultOf(side, null, other, lost > 0);
            send(lost > 0 ? null : alone, lost > 0 ? alone : null);
        }
    }

    private boolean hasMoreMatches(JoinSpec.Side side, RowBag own, RowData other, int known)
            throws Exception {
        int found = 0;
        for (int part = 0; part < own.parts(); part++) {
            for (Bytes row : own.part(part)) {
                if (matches(side, rowOf(side, row), other, false) && ++found > known) {
                    return true;
                }
            }
        }
        return false;
    }

    private void sendUnmatched(JoinSpec.Side side, List<Probe> removed, List<Probe> added)
            throws Exception {
        for (int i = 0;
                spec.input(side).outer() && i < Math.max(removed.size(), added.size());
                i++) {
            send(aloneAt(i, side, removed), aloneAt(i, side, added));
        }
    }

    private @Nullable BinaryRowData aloneAt(int index, JoinSpec.Side side, List<Probe> probes)
            throws Exception {
        Probe probe = index < probes.size() ? probes.get(index) : null;
        return probe == null || probe.matched ? null : resultOf(side, probe.row, null, probe.added);
    }

    private boolean meets(JoinSpec.Side side, Probe probe, RowData other) {
        boolean meets = matches(side, probe.row, other, probe.added);
        probe.matched |= meets;
        return meets;
    }

    /** A pair on which the condition fails is no match, also when it is taken back. */
    private boolean matches(JoinSpec.Side side, RowData row, RowData other, boolean isNew) {
        try {
            return side == JoinSpec.Side.LEFT
                    ? condition.test(row, other)
                    : condition.test(other, row);
        } catch (RuntimeException e) {
            if (isNew) {
                reject(
                        pairOf(side, row, other),
                        "the join's condition failed on it: " + Causes.describe(e));
            }
            return false;
        }
    }

    private @Nullable BinaryRowData resultOf(
            JoinSpec.Side side, @Nullable RowData row, @Nullable RowData other, boolean isNew)
            throws Exception {
        RowData both = pairOf(side, row, other);
        RowData result =
                isNew
                        ? program.applyOrReport(both, detail -> reject(both, detail))
                        : program.applyOrSkip(both);
        return result == null ? null : results.copyOf(result);
    }

    private RowData pairOf(JoinSpec.Side side, @Nullable RowData row, @Nullable RowData other) {
        return pair.replace(
                requireNonNullElse(side == JoinSpec.Side.LEFT ? row : other, noLeftRow),
                requireNonNullElse(side == JoinSpec.Side.LEFT ? other : row, noRightRow));
    }

    private void send(@Nullable BinaryRowData before, @Nullable BinaryRowData after) {
        if (!Objects.equals(before, after)) {
            changes.accept(Change.of(before, after, Origin.computed()));
        }
    }

    private List<Probe> probes(JoinSpec.Side side, List<Bytes> rows, boolean added) {
        List<Probe> probes = new ArrayList<>(rows.size());
        rows.forEach(row -> probes.add(new Probe(rowOf(side, row), added)));
        return probes;
    }

    private BinaryRowData rowOf(JoinSpec.Side side, Bytes row) {
        return BinaryRows.fromBytes(row.array(), spec.input(side).rowType().getFieldCount());
    }

    private void reject(RowData both, String detail) {
        RowType type = spec.pairType();
        Change change = Change.of(null, new BinaryRows(type).copyOf(both), Origin.computed());
        String record =
                new MessageWriter(new TableShape(spec.name(), type, List.of())).toText(change);
        rejects.accept(
                new Reject(
                        Reject.Reason.MALFORMED, spec.name(), spec.name(), null, detail, record));
    }

    @Override
    public void close() throws Exception {
        RowProgram.Running.close(program);
    }
}
