package io.tidemark.merge.mirror;

import io.tidemark.common.change.MirrorEvent;
import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.mirror.NativeType;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Learns the labels of PostgreSQL's enums from their values. The log says nothing of a new one, so
 * its first row may come ahead of its definition.
 */
final class EnumLabels {
    private static final Pattern ELEMENT =
            Pattern.compile("(?s)\"((?:[^\"\\\\]|\\\\.)*+)\"|[^{},\"]++");

    private EnumLabels() {}

    /** The same table, if it has them all. */
    static MirrorTable withThoseOf(MirrorEvent.Row row, MirrorTable table) {
        MirrorTable known = table;
        for (int place = 0; place < table.columns().size(); place++) {
            NativeType type = table.columns().get(place).nativeType();
            String cell = type.labels().isEmpty() ? null : row.cells().get(place);
            if (cell != null) {
                for (String label : type.name().endsWith("[]") ? elementsOf(cell) : List.of(cell)) {
                    known = withLabel(known, place, label);
                }
            }
        }
        return known;
    }

    private static List<String> elementsOf(String array) {
        return ELEMENT.matcher(array.substring(array.indexOf('{') + 1))
                .results()
                .filter(element -> !element.group().equals("NULL"))
                .map(
                        element ->
                                element.group(1) == null
                                        ? element.group()
                                        : element.group(1).replaceAll("(?s)\\\\(.)", "$1"))
                .toList();
    }

    private static MirrorTable withLabel(MirrorTable table, int place, String label) {
        MirrorColumn column = table.columns().get(place);
        if (column.nativeType().labels().contains(label)) {
            return table;
        }
        List<MirrorColumn> columns = new ArrayList<>(table.columns());
        columns.set(place, column.withLabel(label));
        return table.withColumns(columns);
    }
}
