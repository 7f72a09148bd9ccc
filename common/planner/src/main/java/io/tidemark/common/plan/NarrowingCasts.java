package io.tidemark.common.plan;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.error.Position;
import io.tidemark.common.input.StreamResultInput;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.sql.CatalogEntry;
import io.tidemark.common.sql.FitFunction;
import io.tidemark.common.sql.Query;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.syntax.QueryWrite;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeCasts;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Casts each number of an INSERT from a standard window that its target cannot take as it is.
 * Flink's own windows give a sum of INT as an INT, so scripts declare it so.
 */
final class NarrowingCasts {
    private NarrowingCasts() {}

    /** Empty if no column needs a cast, or if the query reads none of these {@code windows}. */
    static Optional<SqlText> addTo(
            QueryWrite write, Set<String> windows, SqlSession session, Position start) {
        Optional<CatalogEntry> target =
                windows.isEmpty()
                        ? Optional.empty()
                        : session.findDeclared(session.qualify(write.target().path()));
        if (target.isEmpty()) {
            return Optional.empty();
        }
        RowType table = (RowType) target.get().schema().toSinkRowDataType().getLogicalType();
        List<Integer> columns =
                write.target().columns().isEmpty()
                        ? IntStream.range(0, table.getFieldCount()).boxed().toList()
                        : write.target().columns().stream()
                                .map(column -> table.getFieldIndex(column.value()))
                                .toList();
        Query query = session.query(SqlText.of(write.query()));
        List<RowType.RowField> selected = query.rowType().getFields();
        // Lists that do not match are refused when the statement is planned.
        if (columns.size() != selected.size() || columns.contains(-1)) {
            return Optional.empty();
        }
        List<RowType.RowField> wanted = columns.stream().map(table.getFields()::get).toList();
        if (IntStream.range(0, selected.size())
                        .noneMatch(
                                i ->
                                        narrows(
                                                selected.get(i).getType(),
                                                wanted.get(i).getType().copy(true)))
                || !reads(query, windows)) {
            return Optional.empty();
        }
        String items =
                IntStream.range(0, selected.size())
                        .mapToObj(i -> item(selected.get(i), wanted.get(i), target.get(), start))
                        .collect(joining(", "));
        return Optional.of(
                write.target()
                        .insert(start)
                        .add("SELECT " + items + " FROM (")
                        .add(write.query())
                        .add(")"));
    }

    private static boolean reads(Query query, Set<String> windows) {
        return query.inputs().stream()
                .anyMatch(
                        input ->
                                input instanceof StreamResultInput result
                                        && windows.contains(result.shape().name()));
    }

    private static String item(
            RowType.RowField selected,
            RowType.RowField column,
            CatalogEntry target,
            Position start) {
        String name = Token.quote(selected.getName());
        LogicalType to = column.getType().copy(true);
        if (!narrows(selected.getType(), to)) {
            return name;
        }
        String cast = "CAST(%s AS %s)".formatted(name, to.asSerializableString());
        String place = "'%s' of table '%s'".formatted(column.getName(), target.name());
        return to.is(LogicalTypeFamily.EXACT_NUMERIC)
                ? "%s(%s, %s, %s)"
                        .formatted(
                                FitFunction.NAME,
                                name,
                                cast,
                                new Token(Token.Kind.STRING, place, start, true).sql())
                : cast;
    }

    /** Flink takes any number for a DECIMAL, and gives NULL for one that has too many digits. */
    private static boolean narrows(LogicalType from, LogicalType to) {
        return from.is(LogicalTypeFamily.NUMERIC)
                && to.is(LogicalTypeFamily.NUMERIC)
                && (!LogicalTypeCasts.supportsImplicitCast(from, to)
                        || (to instanceof DecimalType && wholeDigits(to) < wholeDigits(from)));
    }

    private static int wholeDigits(LogicalType number) {
        return number.is(LogicalTypeFamily.EXACT_NUMERIC)
                ? LogicalTypeChecks.getPrecision(number) - LogicalTypeChecks.getScale(number)
                : Integer.MAX_VALUE;
    }
}
