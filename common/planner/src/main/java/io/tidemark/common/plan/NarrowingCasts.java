package io.tidemark.common.plan;

import io.tidemark.common.error.Position;
import io.tidemark.common.input.StreamResultInput;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.sql.CatalogEntry;
import io.tidemark.common.sql.FitFunction;
import io.tidemark.common.sql.Query;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.syntax.QueryWrite;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeCasts;

/**
 * Casts each number of an INSERT from a standard window that its target cannot take as it is.
 * Flink's own windows give a sum of INT as an INT, so scripts declare it so.
 */
final class NarrowingCasts {
    private static final Map<LogicalTypeRoot, Integer> BITS =
            Map.of(
                    LogicalTypeRoot.TINYINT,
                    Byte.SIZE,
                    LogicalTypeRoot.SMALLINT,
                    Short.SIZE,
                    LogicalTypeRoot.INTEGER,
                    Integer.SIZE);

    private NarrowingCasts() {}

    /** Empty if no column needs a cast, or if the query reads none of these {@code windows}. */
    static Optional<SqlText> addTo(
            QueryWrite write,
            Set<String> windows,
            SqlSession session,
            ScriptTables tables,
            Position start) {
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
        // Only our own operators can reject the row that overflows.
        boolean rejects =
                query.rowWise().isPresent()
                        && tables.isOwnConnector(
                                String.valueOf(
                                        target.get().definition().getOptions().get("connector")));
        List<String> items = new ArrayList<>();
        for (int i = 0;
                i < selected.size() && columns.size() == selected.size() && !columns.contains(-1);
                i++) {
            LogicalType from = selected.get(i).getType();
            LogicalType to = table.getTypeAt(columns.get(i)).copy(true);
            boolean narrows =
                    from.is(LogicalTypeFamily.NUMERIC)
                            && to.is(LogicalTypeFamily.NUMERIC)
                            && !LogicalTypeCasts.supportsImplicitCast(from, to);
            String name = Token.quote(selected.get(i).getName());
            Integer bits = BITS.get(to.getTypeRoot());
            String column =
                    "'%s' of table '%s'"
                            .formatted(
                                    table.getFieldNames().get(columns.get(i)), target.get().name());
            String value =
                    rejects || bits == null || !from.is(LogicalTypeFamily.INTEGER_NUMERIC)
                            ? name
                            : "%s(%s, %s, %s)"
                                    .formatted(
                                            FitFunction.NAME,
                                            name,
                                            bits,
                                            new Token(Token.Kind.STRING, column, start, true)
                                                    .sql());
            items.add(narrows ? "CAST(" + value + " AS " + to.asSerializableString() + ")" : name);
        }
        return items.stream().noneMatch(item -> item.startsWith("CAST"))
                        || query.inputs().stream()
                                .noneMatch(
                                        input ->
                                                input instanceof StreamResultInput result
                                                        && windows.contains(result.shape().name()))
                ? Optional.empty()
                : Optional.of(
                        write.target()
                                .insert(start)
                                .add("SELECT " + String.join(", ", items) + " FROM (")
                                .add(write.query())
                                .add(")"));
    }
}
