package io.tidemark.merge.clickhouse;

import static java.util.Objects.requireNonNull;

import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.DeletePolicy;
import io.tidemark.merge.table.Membership;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.OwnColumn;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TargetLayout;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** The columns of a target that we write, in the order in which each of its rows here has them. */
final class BoundTable {
    private final MergeTarget target;
    private final ClickHouseTable found;
    private final ColumnMapping mapping;
    private final List<TargetColumn> columns = new ArrayList<>();
    private final List<ValueType> types;
    private final List<Integer> keyPlaces;
    private final Map<OwnColumn, Integer> places = new EnumMap<>(OwnColumn.class);
    private final int deletedPlace;

    /** From here on stand the columns that a mirror's source has dropped. */
    private final int firstCarried;

    BoundTable(MergeTarget target, ClickHouseTable found, ColumnMapping mapping, TypeNames names) {
        this.target = target;
        this.found = found;
        this.mapping = mapping;
        mapping.copied().forEach(copy -> columns.add(copy.column()));
        this.keyPlaces = mapping.key().stream().map(mapping.copied()::indexOf).toList();
        for (OwnColumn own : mapping.computed().keySet()) {
            places.put(own, columns.size());
            columns.add(mapping.column(own));
        }
        Optional<TargetColumn> marker =
                deleteMarker(target, found.layout(), columns).filter(column -> found.keepsAnyRow());
        this.deletedPlace = marker.isPresent() ? columns.size() : -1;
        marker.ifPresent(columns::add);
        this.firstCarried = columns.size();
        Membership membership = target.membership();
        if (membership != null && target.strategy() != MergeStrategy.APPEND) {
            found.layout().columns().stream()
                    .filter(
                            column ->
                                    !columns.contains(column)
                                            && !column.computed()
                                            && !membership.newestColumns().contains(column.name()))
                    .filter(
                            column ->
                                    SortingKey.isNullable(column)
                                            && names.find(column.type()).isPresent())
                    .toList()
                    .forEach(columns::add);
        }
        this.types =
                columns.stream()
                        .map(column -> names.find(column.type()).orElseThrow().type())
                        .toList();
    }

    /**
     * The column that says that a row is deleted, if the table has one that is not among those
     * written.
     */
    static Optional<TargetColumn> deleteMarker(
            MergeTarget target, TargetLayout layout, List<TargetColumn> written) {
        return layout.find(EngineFit.IS_DELETED)
                .filter(
                        column ->
                                target.strategy() == MergeStrategy.UPSERT
                                        && !target.isMember()
                                        && target.deletes() != DeletePolicy.MARK)
                .filter(column -> column.type().equals("UInt8") && !column.computed())
                .filter(column -> !written.contains(column));
    }

    ClickHouseTable found() {
        return found;
    }

    ColumnMapping mapping() {
        return mapping;
    }

    List<String> names() {
        return columns.stream().map(TargetColumn::name).toList();
    }

    List<ValueType> types() {
        return types;
    }

    /**
     * Converts a change to a row. That of a keyed delete has only the key and the version.
     *
     * @throws UnfitValue if a column cannot hold its value
     */
    List<@Nullable Object> rowOf(StagedChange change, long version, long loadMicros)
            throws UnfitValue {
        boolean removal = change.deleted() && target.shape().hasKey();
        List<@Nullable Object> row = new ArrayList<>(Collections.nCopies(columns.size(), null));
        for (int place = 0; place < mapping.copied().size(); place++) {
            ColumnMapping.Copy copy = mapping.copied().get(place);
            String cell = change.cells().get(copy.position());
            if (!removal
                    || mapping.key().contains(copy)
                    || (copy.equals(mapping.version()) && cell != null)) {
                row.set(place, parse(place, cell, copy.field().getType()));
            }
        }
        if (has(OwnColumn.PROCESS_TIME)) {
            setTime(row, OwnColumn.PROCESS_TIME, change.processMs() * 1000);
        }
        if (has(OwnColumn.LOAD_TIME)) {
            setTime(row, OwnColumn.LOAD_TIME, loadMicros);
        }
        set(row, OwnColumn.LOAD_VERSION, String.valueOf(version));
        set(row, OwnColumn.LOAD_SEQUENCE, String.valueOf(change.sequence()));
        set(row, OwnColumn.OPERATION, change.operation());
        if (marksDeletes()) {
            row.set(deletedPlace, removal ? BigInteger.ONE : BigInteger.ZERO);
        }
        return row;
    }

    private @Nullable Object parse(int place, @Nullable String text, LogicalType declared)
            throws UnfitValue {
        ValueType type = types.get(place);
        if (text == null && type instanceof ValueType.OrNull) {
            return null;
        } else if (text == null) {
            throw new UnfitValue(columns.get(place), "NULL");
        }
        try {
            return type.parse(text, declared);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw new UnfitValue(columns.get(place), "the row's value");
        }
    }

    boolean has(OwnColumn own) {
        return places.containsKey(own);
    }

    void set(List<@Nullable Object> row, OwnColumn own, String text) throws UnfitValue {
        Integer place = places.get(own);
        if (place != null) {
            row.set(place, parse(place, text, own.type()));
        }
    }

    void setTime(List<@Nullable Object> row, OwnColumn own, long micros) throws UnfitValue {
        set(row, own, StagedTimes.ofMicros(micros));
    }

    @Nullable Object get(List<@Nullable Object> row, OwnColumn own) {
        return row.get(requireNonNull(places.get(own)));
    }

    /**
     * Rows are written whole, so what no change has a value for must be taken from the row before.
     */
    boolean carriesColumns() {
        return firstCarried < columns.size();
    }

    void carry(List<@Nullable Object> stored, List<@Nullable Object> row) {
        for (int place = firstCarried; place < columns.size(); place++) {
            row.set(place, stored.get(place));
        }
    }

    boolean marksDeletes() {
        return deletedPlace >= 0;
    }

    /**
     * Completes the row of a delete with default values, so that it can be inserted as a marker.
     */
    List<@Nullable Object> marker(List<@Nullable Object> removal, @Nullable Object version) {
        List<@Nullable Object> row = new ArrayList<>(removal);
        if (mapping.version() != null) {
            row.set(mapping.version().position(), version);
        }
        for (int place = 0; place < row.size(); place++) {
            if (row.get(place) == null) {
                row.set(place, types.get(place).filler());
            }
        }
        return row;
    }

    List<@Nullable Object> keyOf(List<@Nullable Object> row) {
        List<@Nullable Object> key = new ArrayList<>(mapping.key().size());
        keyPlaces.forEach(place -> key.add(row.get(place)));
        return key;
    }

    @Nullable Object versionOf(List<@Nullable Object> row) {
        return mapping.version() == null ? null : row.get(mapping.version().position());
    }

    ValueType versionType() {
        ValueType type = types.get(requireNonNull(mapping.version()).position());
        return type instanceof ValueType.OrNull ? type : new ValueType.OrNull(type);
    }

    List<String> keyNames() {
        return mapping.key().stream().map(copy -> copy.column().name()).toList();
    }

    /** The key as {@code IN} can compare it. */
    String comparableKey() {
        return SortingKey.comparable(keyNames(), mapping.keyColumns());
    }

    /** The same, in one of our own tables. */
    String comparableAliases() {
        return SortingKey.comparable(mapping.keyAliases(), mapping.keyColumns());
    }

    List<ValueType> keyTypes() {
        return keyPlaces.stream().map(types::get).toList();
    }

    String keyAliases() {
        return String.join(", ", mapping.keyAliases());
    }
}
