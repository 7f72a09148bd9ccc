package io.tidemark.merge.clickhouse;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.MirrorEvent;
import io.tidemark.common.error.Causes;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.OwnColumn;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Works out what some staged changes do to the target, which old servers cannot do in SQL. */
final class ChunkMerge {
    /** A change whose values fit. */
    private record Fit(StagedChange change, List<@Nullable Object> row) {}

    private final MergeStrategy strategy;
    private final BoundTable table;
    private final long version;
    private final List<StagedChange> refused = new ArrayList<>();
    private final List<List<@Nullable Object>> inserts = new ArrayList<>();
    private final List<List<@Nullable Object>> tombstones = new ArrayList<>();
    private final List<List<@Nullable Object>> deletedKeys = new ArrayList<>();

    ChunkMerge(MergeStrategy strategy, BoundTable table, long version) {
        this.strategy = strategy;
        this.table = table;
        this.version = version;
    }

    List<StagedChange> refused() {
        return refused;
    }

    void run(List<StagedChange> changes, StoredRows stored) throws SQLException {
        List<Fit> fitting = convert(changes);
        if (table.mapping().key().isEmpty()) {
            fitting.forEach(fit -> inserts.add(fit.row));
        } else {
            Map<List<@Nullable Object>, List<Fit>> byKey = new LinkedHashMap<>();
            for (Fit fit : fitting) {
                byKey.computeIfAbsent(table.keyOf(fit.row), key -> new ArrayList<>(1)).add(fit);
            }
            mergeKeys(byKey, stored);
        }
        // Tombstones come first: they show an undo which keys a delete has touched.
        if (!tombstones.isEmpty()) {
            stored.addTombstones(tombstones);
        }
        if (!deletedKeys.isEmpty()) {
            stored.choose(deletedKeys);
            stored.deleteChosen();
        }
        stored.insert(inserts);
    }

    private List<Fit> convert(List<StagedChange> changes) {
        long loadMicros = 1000 * System.currentTimeMillis();
        List<Fit> fitting = new ArrayList<>(changes.size());
        for (StagedChange change : changes) {
            try {
                if (change.refusal() != null) {
                    refused.add(change);
                } else {
                    fitting.add(new Fit(change, table.rowOf(change, version, loadMicros)));
                }
            } catch (UnfitValue e) {
                refused.add(change.refused(Causes.describe(e)));
            }
        }
        return fitting;
    }

    private void mergeKeys(Map<List<@Nullable Object>, List<Fit>> byKey, StoredRows stored)
            throws SQLException {
        boolean versioned = table.mapping().version() != null;
        boolean marks =
                table.has(OwnColumn.DELETED_AT)
                        && byKey.values().stream()
                                .anyMatch(
                                        changes ->
                                                changes.get(changes.size() - 1).change.deleted());
        if (strategy == MergeStrategy.UPSERT && !versioned && !marks && !table.carriesColumns()) {
            byKey.forEach((key, changes) -> upsert(key, changes, null, null));
            return;
        }
        stored.choose(byKey.keySet());
        if (strategy == MergeStrategy.APPEND) {
            byKey.keySet().removeAll(stored.keysThatExist());
            byKey.values().forEach(events -> inserts.add(events.get(0).row));
            return;
        }
        Map<List<@Nullable Object>, List<@Nullable Object>> rows = stored.rows();
        Map<List<@Nullable Object>, Object> buried = versioned ? stored.tombstones() : Map.of();
        byKey.forEach(
                (key, changes) -> {
                    List<@Nullable Object> row = rows.get(key);
                    Object storedVersion = row == null ? null : table.versionOf(row);
                    RowVersion held = new RowVersion(buried.get(key), storedVersion);
                    List<Fit> applied = versioned ? admit(key, changes, held) : changes;
                    if (row != null) {
                        applied.stream()
                                .takeWhile(fit -> !fit.change.deleted())
                                .forEach(fit -> table.carry(row, fit.row));
                    }
                    if (strategy == MergeStrategy.SNAPSHOT) {
                        snapshot(applied, row);
                    } else if (!applied.isEmpty()) {
                        upsert(key, applied, held.highest(), row);
                    }
                });
    }

    private List<Fit> admit(List<@Nullable Object> key, List<Fit> changes, RowVersion held) {
        List<Fit> applied = new ArrayList<>();
        for (Fit fit : changes) {
            if (held.admit(table.versionOf(fit.row), fit.change.deleted())) {
                applied.add(fit);
                if (fit.change.deleted()) {
                    List<@Nullable Object> tombstone = new ArrayList<>(key);
                    tombstone.add(held.highest());
                    tombstone.add(version);
                    tombstones.add(tombstone);
                }
            }
        }
        return applied;
    }

    private void upsert(
            List<@Nullable Object> key,
            List<Fit> changes,
            @Nullable Object highest,
            @Nullable List<@Nullable Object> stored) {
        Fit last = changes.get(changes.size() - 1);
        if (!last.change.deleted()) {
            inserts.add(last.row);
        } else if (table.has(OwnColumn.DELETED_AT)
                && !last.change.operation().equals(MirrorEvent.Operation.REPLACE.letter())) {
            mark(changes, stored);
        } else if (table.marksDeletes()) {
            inserts.add(table.marker(last.row, highest));
        } else {
            deletedKeys.add(key);
        }
    }

    /** The row keeps the values that it had last, and the time of its first delete since. */
    private void mark(List<Fit> changes, @Nullable List<@Nullable Object> stored) {
        List<@Nullable Object> row = stored;
        for (Fit fit : changes) {
            row = fit.change.deleted() ? row : fit.row;
        }
        StagedChange delete = changes.get(changes.size() - 1).change;
        try {
            if (row != null && table.get(row, OwnColumn.DELETED_AT) == null) {
                table.setTime(row, OwnColumn.DELETED_AT, 1000 * delete.changedMs());
                inserts.add(row);
            }
        } catch (UnfitValue e) {
            refused.add(delete.refused(Causes.describe(e)));
        }
    }

    /**
     * A row ends by being written again. A change begins at least a microsecond after the one
     * before it.
     */
    private void snapshot(List<Fit> changes, @Nullable List<@Nullable Object> newest) {
        Object ended = newest == null ? null : table.get(newest, OwnColumn.VALID_TO);
        long micros = Long.MIN_VALUE;
        if (newest != null) {
            Object lastChange = ended != null ? ended : table.get(newest, OwnColumn.VALID_FROM);
            micros = StagedTimes.toMicros(requireNonNull(lastChange));
        }
        List<@Nullable Object> open = ended == null ? newest : null;
        boolean openIsStored = true;
        for (Fit fit : changes) {
            StagedChange change = fit.change;
            long begins = Math.max(micros + 1, 1000 * change.changedMs());
            try {
                table.setTime(fit.row, OwnColumn.VALID_FROM, begins);
                if (open != null) {
                    table.setTime(open, OwnColumn.VALID_TO, begins);
                    table.set(open, OwnColumn.END_VERSION, String.valueOf(version));
                    inserts.add(open);
                }
                micros = begins;
                open = change.deleted() ? null : fit.row;
                openIsStored = false;
            } catch (UnfitValue e) {
                refused.add(change.refused(Causes.describe(e)));
            }
        }
        if (open != null && !openIsStored) {
            inserts.add(open);
        }
    }
}
