package io.tidemark.ingest.cdc.postgres;

import io.debezium.jdbc.JdbcConnection;
import java.lang.reflect.Field;
import java.util.function.UnaryOperator;
import org.postgresql.core.v3.replication.V3ReplicationProtocol;

/** The private fields that capture overwrites, since Debezium and the driver have no hook there. */
record PrivateField(Class<?> type, String name) {
    static final PrivateField CONNECTION_FACTORY =
            new PrivateField(JdbcConnection.class, "factory");
    static final PrivateField QUERY_EXECUTOR =
            new PrivateField(V3ReplicationProtocol.class, "queryExecutor");

    void replace(Object owner, UnaryOperator<Object> function) {
        try {
            Field field = type.getDeclaredField(name);
            field.setAccessible(true);
            field.set(owner, function.apply(field.get(owner)));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Capture does not fit this version of " + type.getName(), e);
        }
    }
}
