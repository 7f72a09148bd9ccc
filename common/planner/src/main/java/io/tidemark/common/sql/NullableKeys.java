package io.tidemark.common.sql;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.QueryOperationCatalogView;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogView;
import org.apache.flink.table.catalog.ResolvedSchema;

/**
 * Temporarily redeclares tables, so that the planner knows that the key of a {@code changelog}
 * table may hold NULL, as the partition key of a stream's result does. Flink makes each key column
 * NOT NULL, and would then turn {@code city IS NULL} into false.
 *
 * <p>The declarations are restored afterwards, because the state of Flink's own operators, such as
 * a join's, opens only under the types that it was stored with.
 */
final class NullableKeys {
    private final CatalogManager catalog;
    private final Set<ObjectIdentifier> names = new LinkedHashSet<>();
    private final IdentityHashMap<ResolvedSchema, ResolvedSchema> declaredSchemas =
            new IdentityHashMap<>();

    NullableKeys(CatalogManager catalog) {
        this.catalog = catalog;
    }

    /** Called in the script's order, so that a view follows what it reads. */
    void add(ObjectIdentifier tableOrView) {
        names.add(tableOrView);
    }

    /** The table as its script declares it. */
    ResolvedCatalogTable declared(ResolvedCatalogTable table) {
        ResolvedSchema declared = declaredSchemas.get(table.getResolvedSchema());
        return declared == null ? table : new ResolvedCatalogTable(table.getOrigin(), declared);
    }

    /** Runs a parse with the nullable keys in place. Empty if no table has such a key. */
    <T> Optional<T> during(Supplier<T> parsing) {
        List<ContextResolvedTable> hidden = new ArrayList<>();
        try {
            for (ObjectIdentifier name : names) {
                ContextResolvedTable found = catalog.getTable(name).orElse(null);
                Optional<CatalogBaseTable> standIn =
                        found == null ? Optional.empty() : standInFor(found, !hidden.isEmpty());
                if (found != null && standIn.isPresent()) {
                    hidden.add(found);
                    dropTemporary(name);
                    catalog.createTemporaryTable(standIn.get(), name, false);
                }
            }
            return hidden.isEmpty() ? Optional.empty() : Optional.of(parsing.get());
        } finally {
            for (ContextResolvedTable table : hidden) {
                dropTemporary(table.getIdentifier());
                if (table.isTemporary()) {
                    catalog.createTemporaryTable(
                            table.getResolvedTable(), table.getIdentifier(), false);
                }
            }
        }
    }

    private void dropTemporary(ObjectIdentifier name) {
        catalog.dropTemporaryTable(name, true);
        catalog.dropTemporaryView(name, true);
    }

    private Optional<CatalogBaseTable> standInFor(ContextResolvedTable found, boolean withViews) {
        if (found.getResolvedTable() instanceof ResolvedCatalogTable table) {
            return "changelog".equals(table.getOptions().get("connector"))
                            && table.getResolvedSchema().getPrimaryKey().isPresent()
                    ? Optional.of(withNullableKey(table))
                    : Optional.empty();
        }
        // A view holds its parsed query, so it is declared anew. A stream's result has no text.
        CatalogView view = found.<ResolvedCatalogView>getResolvedTable().getOrigin();
        return withViews
                        && !(view instanceof QueryOperationCatalogView parsed
                                && !parsed.supportsShowCreateView())
                ? Optional.of(
                        CatalogView.of(
                                view.getUnresolvedSchema(),
                                view.getComment(),
                                view.getOriginalQuery(),
                                view.getExpandedQuery(),
                                Map.of()))
                : Optional.empty();
    }

    /**
     * Computed columns must be resolved anew. Flink rejects a nullable key, so it is added last.
     */
    private ResolvedCatalogTable withNullableKey(ResolvedCatalogTable table) {
        ResolvedSchema declared = table.getResolvedSchema();
        List<String> key = declared.getPrimaryKey().orElseThrow().getColumns();
        Schema.Builder keyless = Schema.newBuilder();
        for (Schema.UnresolvedColumn column : table.getUnresolvedSchema().getColumns()) {
            if (column instanceof Schema.UnresolvedPhysicalColumn stored
                    && key.contains(column.getName())) {
                keyless.column(column.getName(), stored.getDataType().nullable());
            } else {
                keyless.fromColumns(List.of(column));
            }
        }
        table.getUnresolvedSchema()
                .getWatermarkSpecs()
                .forEach(
                        spec ->
                                keyless.watermark(
                                        spec.getColumnName(), spec.getWatermarkExpression()));
        ResolvedSchema resolved = keyless.build().resolve(catalog.getSchemaResolver());
        ResolvedSchema nullable =
                new ResolvedSchema(
                        resolved.getColumns(),
                        resolved.getWatermarkSpecs(),
                        declared.getPrimaryKey().orElseThrow(),
                        declared.getIndexes());
        declaredSchemas.put(nullable, declared);
        return new ResolvedCatalogTable(table.getOrigin(), nullable);
    }
}
