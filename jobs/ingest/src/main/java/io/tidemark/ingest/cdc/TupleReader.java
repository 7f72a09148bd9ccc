package io.tidemark.ingest.cdc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.change.Origin;
import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.ingest.scan.RowSightings;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TrackedTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the changes of PostgreSQL's log for one declared table. Not thread-safe. */
final class TupleReader {
    private static final int MOST_LAYOUTS = 4_096;

    /**
     * The declared columns of a change that keeps its key, and behind them any that marks a soft
     * delete. One image may be null.
     */
    record Images(
            @Nullable List<@Nullable String> before,
            @Nullable List<@Nullable String> after,
            boolean isUpdate) {
        List<@Nullable String> newest() {
            return requireNonNull(after != null ? after : before);
        }
    }

    /**
     * Gives some declared columns of the row with a key, as a query does. Empty drops the change.
     */
    interface Lookup {
        Optional<List<@Nullable String>> values(List<String> key, List<Integer> columns)
                throws SQLException;
    }

    /**
     * How to read the changes of one definition in the log.
     *
     * @param readers give each declared column from a logged row
     * @param generated the declared columns that the log never has
     */
    private record Layout(
            LoggedColumns columns,
            List<Function<List<@Nullable String>, @Nullable String>> readers,
            Set<Integer> generated) {}

    private final CaptureSpec capture;
    private final RowSightings sightings;
    private final int arity;
    private final IdentityHashMap<TupleChange.Relation, Optional<Layout>> layouts =
            new IdentityHashMap<>();

    TupleReader(CaptureSpec capture) {
        this.capture = capture;
        this.sightings = RowSightings.of(capture, true);
        this.arity = capture.shape().rowType().getFieldCount();
    }

    private Optional<Layout> layoutOf(TupleChange change) {
        if (layouts.size() > MOST_LAYOUTS) {
            layouts.clear();
        }
        return layouts.computeIfAbsent(
                change.relation(),
                relation ->
                        LoggedColumns.of(capture, relation.table(), relation.columns())
                                .map(columns -> layout(relation, columns)));
    }

    private Layout layout(TupleChange.Relation relation, LoggedColumns columns) {
        Layout layout = new Layout(columns, new ArrayList<>(), new HashSet<>());
        TrackedTable tracked = capture.tracked();
        for (int column = 0; column < arity; column++) {
            int place = columns.declared().get(column);
            if (place >= 0) {
                UnaryOperator<String> spelling =
                        ScanText.of(
                                relation.types().get(place),
                                capture.shape().rowType().getTypeAt(column),
                                tracked != null);
                layout.readers.add(
                        row -> {
                            String text = row.get(place);
                            return text == null ? null : spelling.apply(text);
                        });
            } else {
                MirrorColumn absent = requireNonNull(tracked).table().columns().get(column);
                layout.readers.add(row -> absent.fill());
                if (tracked.traceOf(absent).unlogged()) {
                    layout.generated.add(column);
                }
            }
        }
        return layout;
    }

    /**
     * An update of the key gives a delete and an insert. Empty if the change lacks a declared
     * column.
     */
    List<Images> imagesOf(TupleChange change) {
        Layout layout = layoutOf(change).orElse(null);
        if (layout == null) {
            return List.of();
        }
        List<@Nullable String> before = pick(change.before(), layout);
        List<@Nullable String> after = pick(change.after(), layout);
        return before == null || after == null || keyOf(before).equals(keyOf(after))
                ? List.of(new Images(before, after, change.isUpdate()))
                : List.of(new Images(before, null, false), new Images(null, after, false));
    }

    private static @Nullable List<@Nullable String> pick(
            @Nullable List<@Nullable String> logged, Layout layout) {
        if (logged == null) {
            return null;
        }
        List<@Nullable String> cells = new ArrayList<>(layout.readers.size() + 1);
        layout.readers.forEach(reader -> cells.add(reader.apply(logged)));
        cells.add(layout.columns.softDelete() < 0 ? null : logged.get(layout.columns.softDelete()));
        return cells;
    }

    List<@Nullable String> keyOf(List<@Nullable String> row) {
        List<@Nullable String> key = new ArrayList<>(2);
        for (int column : capture.shape().key()) {
            key.add(row.get(column));
        }
        return key;
    }

    List<Sighting> read(TupleChange change, Images images, Origin origin, Lookup lookup)
            throws SQLException {
        List<Sighting> rows = new ArrayList<>(1);
        List<@Nullable String> after = images.after();
        if (after == null || CaptureSpec.marksDeleted(after.get(arity))) {
            sightings.read(requireNonNullElse(images.before(), after), null, origin, rows::add);
        } else if (fill(after, change, lookup)) {
            sightings.read(
                    images.isUpdate() ? requireNonNullElse(images.before(), after) : null,
                    after,
                    origin,
                    rows::add);
        }
        return rows;
    }

    private boolean fill(List<@Nullable String> row, TupleChange change, Lookup lookup)
            throws SQLException {
        Layout layout = layoutOf(change).orElseThrow();
        if (change.unlogged().isEmpty() && layout.generated.isEmpty()) {
            return true;
        }
        List<Integer> columns =
                IntStream.range(0, arity)
                        .filter(
                                column ->
                                        layout.generated.contains(column)
                                                || change.unlogged()
                                                        .contains(
                                                                layout.columns
                                                                        .declared()
                                                                        .get(column)))
                        .boxed()
                        .toList();
        if (columns.isEmpty()) {
            return true;
        }
        Optional<List<@Nullable String>> values =
                lookup.values(keyOf(row).stream().map(String::valueOf).toList(), columns);
        for (int i = 0; values.isPresent() && i < columns.size(); i++) {
            row.set(columns.get(i), values.get().get(i));
        }
        return values.isPresent();
    }
}
