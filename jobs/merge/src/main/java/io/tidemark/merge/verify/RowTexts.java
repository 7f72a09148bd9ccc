package io.tidemark.merge.verify;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.merge.table.DeletePolicy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TypeFamily;
import io.tidemark.merge.verify.TargetTolerances.Match;
import java.time.DateTimeException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** The rows of one target as lists of comparable texts. */
public final class RowTexts {
    private final MergeTarget target;
    private final List<ComparableText> spellings = new ArrayList<>();
    private final List<Integer> key;
    private final List<Integer> values;

    /** The columns with the given names are not compared. */
    public RowTexts(MergeTarget target, List<TargetColumn> columns, Set<String> leftOut) {
        this.target = target;
        DatabaseProduct product = target.database().product();
        for (int i = 0; i < columns.size(); i++) {
            LogicalType declared = target.shape().rowType().getTypeAt(i);
            spellings.add(new ComparableText(declared, columns.get(i), product));
        }
        List<Integer> compared =
                IntStream.range(0, columns.size())
                        .filter(i -> !leftOut.contains(target.columns().get(i)))
                        .boxed()
                        .toList();
        this.key = target.shape().hasKey() ? target.shape().key() : compared;
        this.values = compared.stream().filter(i -> !key.contains(i)).toList();
    }

    /** For a table none of whose columns rounds a value, whether or not it exists. */
    public static RowTexts exact(MergeTarget target) {
        return new RowTexts(
                target,
                target.shape().rowType().getFields().stream()
                        .map(
                                field ->
                                        new TargetColumn(
                                                field.getName(),
                                                "",
                                                TypeFamily.of(field.getType()).orElseThrow(),
                                                true,
                                                false,
                                                TargetColumn.ALL_DIGITS,
                                                true))
                        .toList(),
                Set.of());
    }

    boolean keepsDeleted() {
        return target.deletes() == DeletePolicy.IGNORE;
    }

    public List<@Nullable String> spell(List<@Nullable String> cells) {
        List<@Nullable String> row = new ArrayList<>();
        spellings.forEach(spelling -> row.add(spelling.of(cells.get(row.size()))));
        return row;
    }

    public String keyOf(List<@Nullable String> row) {
        return json(row, key);
    }

    String valuesOf(List<@Nullable String> row) {
        return json(row, values);
    }

    Finding missing(List<@Nullable String> row, Match tolerance) {
        return tolerance.finding(Finding.Kind.MISSING, keyOf(row), valuesOf(row), "");
    }

    Finding extra(List<@Nullable String> row, Match tolerance) {
        return tolerance.finding(Finding.Kind.EXTRA, keyOf(row), "", valuesOf(row));
    }

    /** A difference shows only the columns that differ. */
    Finding compare(
            List<@Nullable String> expected,
            List<@Nullable String> found,
            Supplier<Match> tolerances) {
        List<Integer> differing =
                values.stream()
                        .filter(i -> !spellings.get(i).same(expected.get(i), found.get(i)))
                        .toList();
        if (differing.isEmpty()) {
            return Finding.EQUAL;
        }
        String wanted = json(expected, differing);
        String held = json(found, differing);
        return tolerances.get().finding(Finding.Kind.DIFFERENT, keyOf(found), wanted, held);
    }

    OptionalLong timeMsOf(List<@Nullable String> row) {
        String column = target.eventTimeColumn();
        String time = column == null ? null : row.get(target.columns().indexOf(column));
        if (time == null) {
            return OptionalLong.empty();
        }
        try {
            return OptionalLong.of(
                    ComparableText.timestamp(time).toInstant(ZoneOffset.UTC).toEpochMilli());
        } catch (DateTimeException | ArithmeticException e) {
            return OptionalLong.empty();
        }
    }

    private String json(List<@Nullable String> row, List<Integer> columns) {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        columns.forEach(i -> json.put(target.columns().get(i), row.get(i)));
        return columns.isEmpty() ? "" : json.toString();
    }
}
