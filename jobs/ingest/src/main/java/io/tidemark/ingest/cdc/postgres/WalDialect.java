package io.tidemark.ingest.cdc.postgres;

import io.debezium.jdbc.JdbcConnection;
import io.debezium.jdbc.JdbcConnection.ConnectionFactory;
import io.tidemark.ingest.cdc.WallClockResults;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.cdc.connectors.base.config.JdbcSourceConfig;
import org.apache.flink.cdc.connectors.base.source.assigner.state.ChunkSplitterState;
import org.apache.flink.cdc.connectors.base.source.meta.offset.Offset;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.reader.external.FetchTask;
import org.apache.flink.cdc.connectors.base.source.reader.external.JdbcSourceFetchTaskContext;
import org.apache.flink.cdc.connectors.postgres.source.PostgresDialect;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfig;
import org.apache.flink.cdc.connectors.postgres.source.fetch.PostgresScanFetchTask;
import org.apache.flink.cdc.connectors.postgres.source.fetch.PostgresSourceFetchTaskContext;
import org.postgresql.copy.CopyDual;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.v3.replication.V3ReplicationProtocol;

/**
 * Flink CDC's dialect, with a {@link StreamFilter} on the log's connection. Neither Debezium nor
 * the driver has a hook for that, so this replaces one private field of each.
 */
final class WalDialect extends PostgresDialect {
    private static final long serialVersionUID = 1L;

    private final LogPosition position;

    WalDialect(PostgresSourceConfig config, LogPosition position) {
        super(config);
        this.position = position;
    }

    @Override
    public CdcPools getPooledDataSourceFactory() {
        return new CdcPools();
    }

    @Override
    public KeySplitter createChunkSplitter(JdbcSourceConfig config) {
        return createChunkSplitter(config, ChunkSplitterState.NO_SPLITTING_TABLE_STATE);
    }

    @Override
    public KeySplitter createChunkSplitter(JdbcSourceConfig config, ChunkSplitterState state) {
        return new KeySplitter(config, this, state);
    }

    /** Only the filter lets the server free its log. */
    @Override
    public void notifyCheckpointComplete(long checkpointId, Offset offset) {}

    @Override
    public JdbcSourceFetchTaskContext createFetchTaskContext(JdbcSourceConfig config) {
        return new PostgresSourceFetchTaskContext(config, this) {
            @Override
            public void configure(SourceSplitBase split) {
                super.configure(split);
                if (split.isStreamSplit()) {
                    replace(
                            JdbcConnection.class,
                            "factory",
                            getReplicationConnection(),
                            factory -> filtered((ConnectionFactory) factory));
                }
            }
        };
    }

    @Override
    @SuppressWarnings("unchecked") // Flink CDC's task implements the raw type.
    public FetchTask<SourceSplitBase> createFetchTask(SourceSplitBase split) {
        if (!split.isSnapshotSplit()) {
            return super.createFetchTask(split);
        }
        return new PostgresScanFetchTask(split.asSnapshotSplit()) {
            /**
             * Only meanwhile, since Debezium elsewhere casts the connection to the driver's class.
             */
            @Override
            protected void executeDataSnapshot(Context context) throws Exception {
                JdbcConnection holder = ((PostgresSourceFetchTaskContext) context).getConnection();
                Connection plain = holder.connection();
                Connection exact = WallClockResults.of(plain);
                replace(JdbcConnection.class, "conn", holder, held -> exact);
                try {
                    super.executeDataSnapshot(context);
                } finally {
                    replace(JdbcConnection.class, "conn", holder, held -> plain);
                }
            }
        };
    }

    private ConnectionFactory filtered(ConnectionFactory factory) {
        return config -> {
            Connection connection = factory.connect(config);
            replace(
                    V3ReplicationProtocol.class,
                    "queryExecutor",
                    connection.unwrap(BaseConnection.class).getReplicationProtocol(),
                    executor -> filtered((QueryExecutor) executor));
            return connection;
        };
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

    private static void replace(
            Class<?> type, String name, Object owner, UnaryOperator<Object> function) {
        try {
            Field field = type.getDeclaredField(name);
            field.setAccessible(true);
            field.set(owner, function.apply(field.get(owner)));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Capture does not fit this version of " + type.getName(), e);
        }
    }
}
