package io.tidemark.merge.table;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Where each column of a table that fits gets its value.
 *
 * @param copied the script's columns in their order, and then {@code event_time}
 * @param computed our other columns
 */
public record ColumnMapping(
        List<Copy> copied,
        List<Copy> key,
        @Nullable Copy version,
        Map<OwnColumn, TargetColumn> computed) {
    /** A column of the table that takes the script's column at a position. */
    public record Copy(RowType.RowField field, int position, TargetColumn column) {}

    public static ColumnMapping of(MergeTarget target, TargetLayout layout) {
        List<Copy> copied = new ArrayList<>();
        target.columns()
                .forEach(name -> copied.add(copy(target, name, layout.find(name).orElseThrow())));
        Map<OwnColumn, TargetColumn> computed = new EnumMap<>(OwnColumn.class);
        String eventTime = target.eventTimeColumn();
        for (OwnColumn own : target.ownColumns()) {
            TargetColumn column = layout.find(own.columnName()).orElse(null);
            if (column != null && own != OwnColumn.EVENT_TIME) {
                computed.put(own, column);
            } else if (column != null && eventTime != null) {
                copied.add(copy(target, eventTime, column));
            }
        }
        String version = target.versionColumn();
        return new ColumnMapping(
                copied,
                target.shape().key().stream().map(copied::get).toList(),
                version == null ? null : copied.get(target.columns().indexOf(version)),
                computed);
    }

    private static Copy copy(MergeTarget target, String from, TargetColumn into) {
        return new Copy(target.field(from), target.columns().indexOf(from), into);
    }

    /** The columns that take those of the script. */
    public List<TargetColumn> declared(MergeTarget target) {
        return copied.stream().limit(target.columns().size()).map(Copy::column).toList();
    }

    public List<TargetColumn> keyColumns() {
        return key.stream().map(Copy::column).toList();
    }

    /** What our own tables call the key's columns. */
    public List<String> keyAliases() {
        return IntStream.range(0, key.size()).mapToObj(i -> "k" + i).toList();
    }

    /** Those columns with their types, as in {@code CREATE TABLE}. */
    public List<String> keyDefinitions() {
        return IntStream.range(0, key.size())
                .mapToObj(i -> "k" + i + " " + key.get(i).column().type())
                .toList();
    }

    public String nameOf(OwnColumn own) {
        return column(own).name();
    }

    public boolean has(OwnColumn own) {
        return computed.containsKey(own);
    }

    public TargetColumn column(OwnColumn own) {
        return requireNonNull(computed.get(own));
    }
}
