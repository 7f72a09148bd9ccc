package io.tidemark.common.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.Suggestion;
import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.script.Token;
import io.tidemark.common.sql.CatalogEntry;
import io.tidemark.common.syntax.StreamStatement;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** A declared table as the target of a stream, checked to hold the stream's result. */
final class StreamTarget {
    private static final Set<String> STORE_NOTHING = Set.of("print", "blackhole");

    private final StreamPlanner.Result result;
    private final Token place;
    private final String name;
    private final ZoneId zone;
    private final boolean windowed;

    /** The table's columns, in the order of the result's. */
    private final List<RowType.RowField> columns;

    private final List<Integer> key;

    StreamTarget(
            StreamStatement stream, StreamPlanner.Result result, CatalogEntry target, ZoneId zone) {
        this.result = result;
        this.zone = zone;
        this.windowed = stream.window() != null;
        this.place = stream.target().place();
        this.name = target.name();
        if (!(target.definition() instanceof ResolvedCatalogTable table)) {
            throw place.error(
                    "'"
                            + name
                            + "' is a view or another stream's result. Write INTO a table of its"
                            + " own, or a new name.");
        }
        this.columns =
                mappedColumns(
                        stream,
                        (RowType) table.getResolvedSchema().toSinkRowDataType().getLogicalType());
        checkColumns();
        List<Integer> declared =
                TableShape.of(name, table.getResolvedSchema()).keyNames().stream()
                        .map(columnNames()::indexOf)
                        .toList();
        if (declared.isEmpty()
                && STORE_NOTHING.contains(String.valueOf(table.getOptions().get("connector")))) {
            this.key = ownKey(result).stream().filter(column -> column < columns.size()).toList();
        } else {
            this.key = declared;
            checkKeyColumns();
            checkKeyTypes();
        }
    }

    /** The key of a result that no table stores: the first column that stands for each part. */
    static List<Integer> ownKey(StreamPlanner.Result result) {
        return Stream.concat(
                        result.key().stream().map(part -> part.columns().get(0)),
                        Stream.ofNullable(result.sequence()).map(StreamPlanner.Sequence::column))
                .distinct()
                .toList();
    }

    /** The columns of the result that land in the table's primary key. */
    List<Integer> key() {
        return key;
    }

    /** How many of the result's columns the table takes. */
    int width() {
        return columns.size();
    }

    /** Adds a {@link TargetGuardOperator}, if the table could be unable to hold some result row. */
    ChangeInput guard(ChangeInput rows, JobContext job, String uid) {
        StreamPlanner.Sequence sequence = result.sequence();
        boolean keyLacksSequence = sequence != null && !key.contains(sequence.column());
        List<TargetGuardOperator.Narrowing> narrowings =
                IntStream.range(0, columns.size())
                        .filter(
                                column ->
                                        TargetGuardOperator.Narrowing.isPossible(
                                                result.rowType().getTypeAt(column),
                                                columns.get(column).getType()))
                        .mapToObj(
                                column ->
                                        new TargetGuardOperator.Narrowing(
                                                column, columns.get(column)))
                        .toList();
        if (!keyLacksSequence && narrowings.isEmpty()) {
            return rows;
        }
        TargetGuardOperator operator =
                new TargetGuardOperator(
                        rows.shape(),
                        name,
                        keyLacksSequence
                                ? requireNonNull(sequence).column()
                                : TargetGuardOperator.NO_SEQUENCE,
                        narrowings);
        return ChangeInput.of(
                        rows.shape().withKey(key.stream().sorted().toList()),
                        () ->
                                job.rejects()
                                        .of(
                                                operator.chainedTo(
                                                        rows.changes(),
                                                        uid + "/guard",
                                                        EventSerializer.TYPE)))
                .startingOver(rows.startsOver())
                .descendingFrom(rows.ancestry());
    }

    private void checkColumns() {
        StreamPlanner.Sequence sequence = result.sequence();
        int visible = result.visibleColumns();
        boolean leavesSequenceOut =
                sequence != null && sequence.appended() && columns.size() < visible;
        ColumnFit.check(
                result.rowType().getFields().stream()
                        .limit(leavesSequenceOut ? visible - 1 : visible)
                        .<Column>map(
                                field ->
                                        Column.physical(
                                                field.getName(), DataTypes.of(field.getType())))
                        .toList(),
                columns,
                name,
                place.position());
    }

    private void checkKeyColumns() {
        Set<Integer> allowed = new HashSet<>(ownKey(result));
        result.key().forEach(part -> allowed.addAll(part.columns()));
        if (!allowed.containsAll(key)
                || result.key().stream()
                        .anyMatch(part -> Collections.disjoint(part.columns(), key))) {
            String wanted =
                    ownKey(result).stream()
                            .filter(column -> column < columns.size())
                            .map(columnNames()::get)
                            .collect(joining(", "));
            throw place.error(
                    "the key of table '"
                            + name
                            + "' must be "
                            + (windowed
                                    ? "the stream's partition and window. "
                                    : "that of the stream's source. ")
                            + (wanted.isEmpty()
                                    ? "That has none, so remove the PRIMARY KEY."
                                    : "Declare PRIMARY KEY (" + wanted + ") NOT ENFORCED."));
        }
    }

    private void checkKeyTypes() {
        for (StreamPlanner.KeyPart part : result.key()) {
            for (int column : part.columns()) {
                LogicalType given = result.rowType().getTypeAt(column);
                if (key.contains(column)
                        && !keepsApart(
                                given,
                                columns.get(column).getType().copy(true),
                                part.wholeSeconds())) {
                    throw place.error(
                            "key column '%s' of table '%s' could give two %s one key. Declare it as %s."
                                    .formatted(
                                            columnNames().get(column),
                                            name,
                                            windowed ? "windows" : "rows",
                                            given.asSummaryString()));
                }
            }
        }
    }

    private List<String> columnNames() {
        return columns.stream().map(RowType.RowField::getName).toList();
    }

    /** Whether an implicit cast leaves different values different. */
    private boolean keepsApart(LogicalType from, LogicalType to, boolean wholeSeconds) {
        if (TableShape.isTimestamp(from) && TableShape.isTimestamp(to)) {
            // Daylight saving repeats and skips hours of the wall clock.
            if (from.getTypeRoot() != to.getTypeRoot()
                    && !zone.getRules().getTransitionRules().isEmpty()) {
                return false;
            }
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
        for (Token column : stream.target().columns()) {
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
