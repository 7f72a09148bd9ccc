package io.tidemark.ingest.cdc.postgres;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.postgresql.copy.CopyDual;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.QueryExecutor;

/**
 * Puts a {@link StreamFilter} between the JDBC driver and the replication streams that it opens.
 */
record ReplicationStreamHook(LogPosition position) {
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
        StreamFilter filter = new StreamFilter(position);
        return mapValues(
                CopyDual.class,
                stream,
                byte[].class,
                message -> {
                    filter.edit(message);
                    return message;
                });
    }

    /**
     * The target, except that whatever its methods take or return of one type goes through a
     * function.
     */
    private static <T, R> T mapValues(
            Class<T> type, T target, Class<R> valueType, UnaryOperator<R> function) {
        UnaryOperator<Object> map =
                value ->
                        valueType.isInstance(value) ? function.apply(valueType.cast(value)) : value;
        InvocationHandler handler =
                (proxy, method, arguments) -> {
                    try {
                        return map.apply(
                                method.invoke(
                                        target,
                                        arguments == null
                                                ? null
                                                : Stream.of(arguments).map(map).toArray()));
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                };
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
