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
    /** The operators that pass on nothing but what they name. */
    private static final Pattern PROJECTING =
            Pattern.compile("stream-exec-(calc|(local-)?group-aggregate)_");

    private ColumnReads() {}

    /** Tells each input ahead of this operator. */
    static void noteAheadOf(Transformation<?> last) {
        note(last, null);
    }

    /**
     * {@code readers} describes all that reads the operator's rows; null if they are used whole.
     */
    private static void note(Transformation<?> operator, @Nullable String readers) {
        if (operator instanceof PlaceholderSource scan
                && scan.input instanceof ChangeInput tableInput) {
            tableInput.noteUse(column -> readers == null || mentions(readers, column));
            return;
        }
        String kind = SqlSession.kindOf(operator);
        String description = operator.getDescription();
        String all = null;
        if (PROJECTING.matcher(kind).lookingAt()) {
            all = description;
        } else if (operator instanceof PartitionTransformation) {
            all = readers;
        } else if (readers != null && description != null && passesRowsOn(kind)) {
            all = readers + " " + description;
        }
        for (Transformation<?> input : operator.getInputs()) {
            note(input, all);
        }
    }

    private static boolean passesRowsOn(String kind) {
        return kind.contains("watermark-assigner") || kind.contains("mini-batch-assigner");
    }

    private static boolean mentions(String description, String column) {
        return Pattern.compile("(?<!\\w)" + Pattern.quote(column) + "(?!\\w)")
                .matcher(description)
                .find();
    }
}
