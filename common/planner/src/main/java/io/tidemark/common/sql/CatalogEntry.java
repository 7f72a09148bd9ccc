package io.tidemark.common.sql;

import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;
import org.apache.flink.table.catalog.ResolvedSchema;

/** A table or view that the script can name. A stream's result counts as a view. */
public record CatalogEntry(ObjectIdentifier id, ResolvedCatalogBaseTable<?> definition) {
    static CatalogEntry of(ContextResolvedTable table) {
        return new CatalogEntry(table.getIdentifier(), table.getResolvedTable());
    }

    public String name() {
        return SqlSession.shortName(id);
    }

    public ResolvedSchema schema() {
        return definition.getResolvedSchema();
    }
}
