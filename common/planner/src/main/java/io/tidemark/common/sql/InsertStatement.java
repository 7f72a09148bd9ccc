package io.tidemark.common.sql;

import io.tidemark.common.error.Position;
import io.tidemark.common.script.SqlText;
import java.util.Map;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.operations.SinkModifyOperation;

/** A parsed {@code INSERT}: its target table and its query. */
public final class InsertStatement {
    private final SqlSession session;
    private final SqlText text;
    private final SinkModifyOperation operation;

    InsertStatement(SqlSession session, SqlText text, SinkModifyOperation operation) {
        this.session = session;
        this.text = text;
        this.operation = operation;
    }

    public Position position() {
        return text.start();
    }

    public CatalogEntry target() {
        return CatalogEntry.of(operation.getContextResolvedTable());
    }

    public boolean overwrites() {
        return operation.isOverwrite();
    }

    /** Those of an {@code OPTIONS} hint on the target. */
    public Map<String, String> options() {
        return operation.getDynamicOptions();
    }

    /** The columns that the query selects, before any cast to the target's types. */
    public ResolvedSchema selected() {
        return operation.getChild().getResolvedSchema();
    }

    public Query queryCastTo(ResolvedSchema schema) {
        return new Query(session, text, operation.getChild(), schema);
    }

    /** Adds the whole statement to the job, with the sink of a stock connector. */
    public void addToJob(boolean bounded, String uid) {
        session.translate(operation, text, bounded, uid)
                .forEach(session.job().environment()::addOperator);
    }
}
