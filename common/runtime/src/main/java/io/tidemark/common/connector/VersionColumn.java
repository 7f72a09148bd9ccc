package io.tidemark.common.connector;

import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.Suggestion;
import java.util.OptionalInt;

/** The option {@code version-column}. */
public final class VersionColumn {
    private VersionColumn() {}

    /** The position of a table's version column, if it names one. Refuses one that cannot work. */
    public static OptionalInt of(DeclaredTable table) {
        String name = table.find(Connector.VERSION_COLUMN).orElse(null);
        if (name == null) {
            return OptionalInt.empty();
        }
        String option = Connector.VERSION_COLUMN.key();
        TableShape shape = table.shape();
        int column = shape.rowType().getFieldIndex(name);
        if (!shape.hasKey()) {
            throw table.error(
                    option,
                    "versions are compared within one key. Declare a PRIMARY KEY, or remove '"
                            + option
                            + "'.");
        } else if (column < 0) {
            throw table.error(
                    option,
                    "'"
                            + name
                            + "' is not a stored column. "
                            + Suggestion.forName(name, shape.rowType().getFieldNames()));
        } else if (shape.key().contains(column)) {
            throw table.error(
                    option,
                    "'"
                            + name
                            + "' is in the PRIMARY KEY, so each version would be a row of its own."
                            + " Take it out of the key.");
        } else if (!RowCodec.isOrdered(shape.rowType().getTypeAt(column))) {
            throw table.error(
                    option,
                    "'"
                            + name
                            + "' is "
                            + shape.rowType().getTypeAt(column).asSummaryString()
                            + ", which has no order. Name a number, a timestamp or a string.");
        }
        return OptionalInt.of(column);
    }
}
