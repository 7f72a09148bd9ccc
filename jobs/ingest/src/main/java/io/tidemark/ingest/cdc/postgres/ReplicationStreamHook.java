package io.tidemark.ingest.cdc.postgres;

import io.tidemark.ingest.cdc.Interceptor;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.postgresql.copy.CopyDual;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.QueryExecutor;

/**
 * Puts a {@link StreamFilter} between the JDBC driver and each replication stream that it opens.
 */
record ReplicationStreamHook(Supplier<StreamFilter> filters) {
    Connection installOn(Connection connection) throws SQLException {
        PrivateField.QUERY_EXECUTOR.replace(
                connection.unwrap(BaseConnection.class).getReplicationProtocol(),
                executor -> filtered((QueryExecutor) executor));
        return connection;
    }

    private QueryExecutor filtered(QueryExecutor executor) {
        return mapValues(QueryExecutor.class, executor, CopyDual.class, this::filtered);
    }

    private CopyDual filtered(CopyDual stream) {
        StreamFilter filter = filters.get();
        return mapValues(
                CopyDual.class,
                stream,
                byte[].class,
                message -> {
                    filter.edit(message);
                    return message;
                });
    }

    /** Wraps the target, so that each argument and result of one type passes through a function. */
    private static <T, R> T mapValues(
            Class<T> type, T target, Class<R> valueType, UnaryOperator<R> function) {
        UnaryOperator<Object> map =
                value ->
                        valueType.isInstance(value) ? function.apply(valueType.cast(value)) : value;
        return Interceptor.proxy(
                type,
                (method, arguments) ->
                        map.apply(method.invoke(target, Stream.of(arguments).map(map).toArray())));
    }
}
