package io.tidemark.common.sql;

import io.tidemark.common.script.SqlText;
import java.util.Optional;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.CreateViewOperation;

/** A statement that Flink has parsed and validated. Nothing has been executed yet. */
public final class ParsedStatement {
    public enum Kind {
        SELECT,
        INSERT,
        CREATE_TABLE_AS,
        /** A write that Flink would run as a job of its own, such as DELETE. */
        OTHER_WRITE,
        OTHER
    }

    private final SqlSession session;
    private final SqlText text;
    private final Operation operation;

    ParsedStatement(SqlSession session, SqlText text, Operation operation) {
        this.session = session;
        this.text = text;
        this.operation = operation;
    }

    public Kind kind() {
        if (operation instanceof QueryOperation) {
            return Kind.SELECT;
        } else if (operation instanceof CreateTableASOperation) {
            return Kind.CREATE_TABLE_AS;
        } else if (operation instanceof SinkModifyOperation write) {
            return write.isDelete() || write.isUpdate() ? Kind.OTHER_WRITE : Kind.INSERT;
        }
        return operation instanceof ModifyOperation || operation instanceof StatementSetOperation
                ? Kind.OTHER_WRITE
                : Kind.OTHER;
    }

    /** Throws a script error unless the statement is a SELECT. */
    public Query query() {
        if (!(operation instanceof QueryOperation query)) {
            throw text.start().error("expected a query that starts with SELECT.");
        }
        return new Query(session, text, query, query.getResolvedSchema());
    }

    /** The write of an INSERT, or of a CREATE TABLE AS that has been executed. */
    public InsertStatement insert() {
        return new InsertStatement(
                session,
                text,
                operation instanceof CreateTableASOperation create
                        ? create.toSinkModifyOperation(session.catalog())
                        : (SinkModifyOperation) operation);
    }

    /** Runs a statement that starts no job. For CREATE TABLE AS, it only creates the table. */
    public TableResult execute() {
        return session.execute(withoutWrite(), text);
    }

    /** The name of the table or view that the statement creates. */
    public Optional<ObjectIdentifier> created() {
        if (withoutWrite() instanceof CreateTableOperation table) {
            return Optional.of(table.getTableIdentifier());
        }
        return operation instanceof CreateViewOperation view
                ? Optional.of(view.getViewIdentifier())
                : Optional.empty();
    }

    private Operation withoutWrite() {
        return operation instanceof CreateTableASOperation create
                ? create.getCreateTableOperation()
                : operation;
    }
}
