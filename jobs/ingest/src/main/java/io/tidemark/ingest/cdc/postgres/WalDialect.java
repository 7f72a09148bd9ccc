package io.tidemark.ingest.cdc.postgres;

import io.debezium.jdbc.JdbcConnection;
import io.debezium.jdbc.JdbcConnection.ConnectionFactory;
import io.tidemark.ingest.cdc.WallClockResults;
import java.sql.Connection;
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

/**
 * Flink CDC's dialect, with a {@link StreamFilter} on the log's connection and {@link
 * WallClockResults} on the snapshot's.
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
                    PrivateField.CONNECTION_FACTORY.replace(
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
            /** Swaps the connection only for this call: elsewhere Debezium casts it. */
            @Override
            protected void executeDataSnapshot(Context context) throws Exception {
                JdbcConnection holder = ((PostgresSourceFetchTaskContext) context).getConnection();
                Connection plain = holder.connection();
                Connection exact = WallClockResults.of(plain);
                PrivateField.CONNECTION.replace(holder, held -> exact);
                try {
                    super.executeDataSnapshot(context);
                } finally {
                    PrivateField.CONNECTION.replace(holder, held -> plain);
                }
            }
        };
    }

    private ConnectionFactory filtered(ConnectionFactory factory) {
        return config -> new ReplicationStreamHook(position).installOn(factory.connect(config));
    }
}
