package io.tidemark.common.plan;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.message.MessageWriter;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.List;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Rejects the result rows that a stream's target cannot store correctly: a window that the target's
 * key cannot tell from another, and a value that Flink's cast to the target's column would truncate
 * or turn into NULL. The target then holds no row for that window.
 */
final class TargetGuardOperator extends BaseOperator<Event, Event> {
    static final int NO_SEQUENCE = -1;

    /** A result column whose target column may be too small for its values. */
    record Narrowing(int column, RowType.RowField target) implements Serializable {
        static boolean isPossible(LogicalType from, LogicalType to) {
            if (to instanceof DecimalType narrow) {
                return !(from instanceof DecimalType wide)
                        || wide.getScale() > narrow.getScale()
                        || wide.getPrecision() - wide.getScale()
                                > narrow.getPrecision() - narrow.getScale();
            }
            return from.is(LogicalTypeFamily.CHARACTER_STRING)
                    && to.is(LogicalTypeFamily.CHARACTER_STRING)
                    && LogicalTypeChecks.getLength(from) > LogicalTypeChecks.getLength(to);
        }

        boolean fits(Object value) {
            if (value instanceof BinaryStringData text) {
                return text.numChars() <= LogicalTypeChecks.getLength(target.getType());
            }
            if (value instanceof Number number && !Double.isFinite(number.doubleValue())) {
                return false;
            }
            DecimalType type = (DecimalType) target.getType();
            return DecimalData.fromBigDecimal(
                            new BigDecimal(String.valueOf(value)),
                            type.getPrecision(),
                            type.getScale())
                    != null;
        }
    }

    private final TableShape result;
    private final String target;
    private final int sequenceColumn;
    private final List<Narrowing> narrowings;

    private transient List<RowData.FieldGetter> getters;

    /** With a {@code sequenceColumn}, only the first window of each time may enter. */
    TargetGuardOperator(
            TableShape result, String target, int sequenceColumn, List<Narrowing> narrowings) {
        this.result = result;
        this.target = target;
        this.sequenceColumn = sequenceColumn;
        this.narrowings = List.copyOf(narrowings);
    }

    @Initializer
    @Override
    public void open() {
        getters =
                narrowings.stream()
                        .map(
                                narrowing ->
                                        RowData.createFieldGetter(
                                                result.rowType().getTypeAt(narrowing.column()),
                                                narrowing.column()))
                        .toList();
    }

    @Override
    protected void process(Event event) {
        if (!(event instanceof Change change)) {
            emit(event);
            return;
        }
        String fault = faultOf(change.after());
        if (fault != null) {
            reject(
                    new Reject(
                            Reject.Reason.REFUSED,
                            target,
                            result.name(),
                            null,
                            fault,
                            new MessageWriter(result).toText(change)));
        }
        BinaryRowData before = faultOf(change.before()) == null ? change.before() : null;
        BinaryRowData after = fault == null ? change.after() : null;
        if (before != null || after != null) {
            emit(change.withRows(before, after));
        }
    }

    private @Nullable String faultOf(@Nullable RowData row) {
        if (row == null) {
            return null;
        }
        if (sequenceColumn != NO_SEQUENCE && row.getInt(sequenceColumn) > 0) {
            return "another window has the same time. Add an INT column for _wseq to the table and"
                    + " its key";
        }
        for (int i = 0; i < narrowings.size(); i++) {
            Object value = getters.get(i).getFieldOrNull(row);
            RowType.RowField column = narrowings.get(i).target();
            if (value != null && !narrowings.get(i).fits(value)) {
                return "its value does not fit column '"
                        + column.getName()
                        + "', which is "
                        + column.getType().asSummaryString()
                        + ". Widen the column";
            }
        }
        return null;
    }
}
