package io.tidemark.common.sql;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.table.api.Expressions.$;

import io.tidemark.common.error.Position;
import io.tidemark.common.input.TableInput;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** A table of one of Flink's own (stock) connectors, read once for all statements that use it. */
final class StockInput implements TableInput {
    private final SqlSession session;
    private final ResolvedCatalogTable table;
    private final ScanTableSource source;
    private final String uid;
    private final Position declaredAt;
    private @Nullable DataStream<RowData> rows;

    StockInput(
            SqlSession session,
            ResolvedCatalogTable table,
            ScanTableSource source,
            String uid,
            Optional<SqlStatement> declaration) {
        this.session = session;
        this.table = table;
        this.source = source;
        this.uid = uid;
        this.declaredAt = declaration.map(SqlStatement::position).orElse(new Position(uid, 1, 1));
    }

    @Override
    public boolean insertOnly() {
        return source.getChangelogMode().containsOnly(RowKind.INSERT);
    }

    @Override
    public Transformation<?> addToJob() {
        if (rows == null) {
            QueryOperation read =
                    session.table(table)
                            .select(columns().toArray(Expression[]::new))
                            .getQueryOperation();
            rows =
                    new Query(session, new SqlText(declaredAt), read, read.getResolvedSchema())
                            .tapRows(List.of(), false, uid);
        }
        return rows.getTransformation();
    }

    /** The stored columns, then the metadata: the order that the planner expects of a source. */
    private List<Expression> columns() {
        List<Column> declared = table.getResolvedSchema().getColumns();
        List<Expression> columns = new ArrayList<>();
        declared.stream()
                .filter(Column::isPhysical)
                .forEach(column -> columns.add($(column.getName())));
        for (Map.Entry<String, DataType> key : StockScan.metadataOf(source).entrySet()) {
            for (Column column : declared) {
                String name = column.getName();
                if (column instanceof Column.MetadataColumn metadata
                        && metadata.getMetadataKey().orElse(name).equals(key.getKey())) {
                    columns.add($(name).cast(key.getValue()).as(name));
                }
            }
        }
        return columns;
    }

    @Override
    public DataStream<RowData> rows(String reader) {
        DataStream<RowData> shared = requireNonNull(rows);
        return new Forward()
                .chainedTo(
                        shared,
                        "scan",
                        InternalTypeInfo.of(
                                ((InternalTypeInfo<RowData>) shared.getType()).toRowType()));
    }

    private static final class Forward extends BaseOperator<RowData, RowData> {
        private static final long serialVersionUID = 1L;

        @Override
        protected void process(RowData row) {
            emit(row);
        }
    }
}
