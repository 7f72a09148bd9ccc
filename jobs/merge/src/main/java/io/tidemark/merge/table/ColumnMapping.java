package io.tidemark.merge.table;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
    /**
     * A column of the table that takes the script's column at a position.
     *
     * @param staged what the stage calls that
     */
    public record Copy(RowType.RowField field, int position, String staged, TargetColumn column) {}

    /** No column's name has this character. */
    private static final String NOWHERE = "\0";

    /**
     * A name for a mirror's column that was dropped before the table got it. Its values are not
     * written.
     */
    public static String nowhere(int id) {
        return NOWHERE + id;
    }

    public static ColumnMapping of(MergeTarget target, TargetLayout layout) {
        List<Copy> copied = new ArrayList<>();
        for (String name : target.isMirror() ? List.<String>of() : target.columns()) {
            if (!name.startsWith(NOWHERE)) {
                copied.add(copy(target, name, layout.find(name).orElseThrow()));
            }
        }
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
                target.shape().keyNames().stream()
                        .map(name -> copy(target, name, layout.find(name).orElseThrow()))
                        .toList(),
                version == null ? null : copied.get(target.columns().indexOf(version)),
                computed);
    }

    private static Copy copy(MergeTarget target, String from, TargetColumn into) {
        int position = target.columns().indexOf(from);
        return new Copy(target.field(from), position, target.stagedColumns().get(position), into);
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

    /** The column that is NULL in the current rows, if the table also keeps others. */
    public Optional<String> endOfRow() {
        return Stream.of(OwnColumn.VALID_TO, OwnColumn.DELETED_AT)
                .filter(this::has)
                .findFirst()
                .map(this::nameOf);
    }

    public boolean has(OwnColumn own) {
        return computed.containsKey(own);
    }

    public TargetColumn column(OwnColumn own) {
        return requireNonNull(computed.get(own));
    }
}
