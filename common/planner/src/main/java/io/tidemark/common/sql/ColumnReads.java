package io.tidemark.common.sql;

import io.tidemark.common.input.ChangeInput;
import java.util.regex.Pattern;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns that a planned query reads of each input. The planner projects right behind a
 * scan, and names the columns in that operator's description. In doubt, a column counts as read.
 */
final class ColumnReads {

    private ColumnReads() {}

    /** Tells each input of the plan that ends in {@code last} which of its columns are read. */
    static void noteAheadOf(Transformation<?> last) {
        note(last, null);
    }

    /** {@code readers} joins the descriptions downstream; null if every column may be read. */
    private static void note(Transformation<?> operator, @Nullable String readers) {
        if (operator instanceof PlaceholderSource scan
                && scan.input instanceof ChangeInput tableInput) {
            tableInput.noteUse(column -> readers == null || mentions(readers, column));
            return;
        }

        String description = PlannedOperators.descriptionOf(operator);
        String all = null;
        if (PlannedOperators.isProjecting(operator)) {
            all = description;
        } else if (operator instanceof PartitionTransformation) {
            all = readers;
        } else if (readers != null && PlannedOperators.passesRowsOn(operator)) {

            all = readers + " " + description;
        }
        for (Transformation<?> input : operator.getInputs()) {
            note(input, all);
        }
    }

    private static boolean mentions(String description, String column) {
        return Pattern.compile("(?<!\\w)" + Pattern.quote(column) + "(?!\\w)")
                .matcher(description)
                .find();
    }
}
