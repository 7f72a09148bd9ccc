package io.tidemark.common.plan;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.Suggestion;
import io.tidemark.common.script.Token;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.syntax.StreamStatement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Checks that a declared table can hold a stream's result. */
final class StreamTarget {
    private static final Set<String> STORE_NOTHING = Set.of("print", "blackhole");

    private StreamTarget() {}

    /** The columns of the result that land in the table's primary key. */
    static List<Integer> keyFor(
            StreamStatement stream, StreamPlanner.Result result, ContextResolvedTable target) {
        Token place = stream.target().get(0);
        String name = SqlSession.shortName(target.getIdentifier());
        if (!(target.getResolvedTable() instanceof ResolvedCatalogTable table)) {
            throw place.error(
                    "'"
                            + name
                            + "' is a view or another stream's result. Write INTO a table of its"
                            + " own, or a new name.");
        }
        List<RowType.RowField> columns =
                mappedColumns(
                        stream,
                        (RowType) table.getResolvedSchema().toSinkRowDataType().getLogicalType());
        ColumnFit.check(
                result.rowType().getFields().stream()
                        .<Column>map(
                                field ->
                                        Column.physical(
                                                field.getName(), DataTypes.of(field.getType())))
                        .toList(),
                columns,
                name,
                place.position());

        List<String> columnNames = columns.stream().map(RowType.RowField::getName).toList();
        List<Integer> wanted = result.key().stream().map(part -> part.columns().get(0)).toList();
        List<Integer> key =
                TableShape.of(name, table.getResolvedSchema()).keyNames().stream()
                        .map(columnNames::indexOf)
                        .toList();
        if (key.isEmpty()
                && STORE_NOTHING.contains(String.valueOf(table.getOptions().get("connector")))) {
            return wanted;
        }
        boolean coversEveryPart =
                result.key().stream().allMatch(part -> !Collections.disjoint(part.columns(), key));
        boolean holdsNothingElse =
                key.stream()
                        .allMatch(
                                column ->
                                        result.key().stream()
                                                .anyMatch(part -> part.columns().contains(column)));
        if (!coversEveryPart || !holdsNothingElse) {
            throw place.error(
                    "the key of table '"
                            + name
                            + "' must be the stream's partition and window. Declare PRIMARY KEY ("
                            + wanted.stream()
                                    .distinct()
                                    .map(columnNames::get)
                                    .collect(joining(", "))
                            + ") NOT ENFORCED.");
        }
        for (StreamPlanner.KeyPart part : result.key()) {
            for (int column : part.columns()) {
                LogicalType given = result.rowType().getTypeAt(column);
                if (key.contains(column)
                        && !keepsApart(
                                given,
                                columns.get(column).getType().copy(true),
                                part.wholeSeconds())) {
                    throw place.error(
                            "key column '"
                                    + columnNames.get(column)
                                    + "' of table '"
                                    + name
                                    + "' could give two windows one key. Declare it as "
                                    + given.asSummaryString()
                                    + ".");
                }
            }
        }
        return key;
    }

    /** Whether an implicit cast leaves different values different. */
    private static boolean keepsApart(LogicalType from, LogicalType to, boolean wholeSeconds) {
        if (TableShape.isTimestamp(from) && TableShape.isTimestamp(to)) {
            return wholeSeconds
                    || LogicalTypeChecks.getPrecision(to) >= LogicalTypeChecks.getPrecision(from);
        }
        if (from instanceof DecimalType narrow && to instanceof DecimalType wide) {
            return wide.getScale() >= narrow.getScale()
                    && wide.getPrecision() - wide.getScale()
                            >= narrow.getPrecision() - narrow.getScale();
        }
        return from.getTypeRoot() == to.getTypeRoot()
                || Stream.of(LogicalTypeFamily.CHARACTER_STRING, LogicalTypeFamily.INTEGER_NUMERIC)
                        .anyMatch(family -> from.is(family) && to.is(family));
    }

    private static List<RowType.RowField> mappedColumns(StreamStatement stream, RowType table) {
        List<RowType.RowField> listed = new ArrayList<>();
        for (Token column : stream.targetColumns()) {
            int index = table.getFieldIndex(column.value());
            if (index < 0) {
                throw column.error(
                        "unknown column "
                                + column
                                + ". "
                                + Suggestion.forName(column.value(), table.getFieldNames()));
            }
            listed.add(table.getFields().get(index));
        }
        return listed.isEmpty() ? table.getFields() : listed;
    }
}
