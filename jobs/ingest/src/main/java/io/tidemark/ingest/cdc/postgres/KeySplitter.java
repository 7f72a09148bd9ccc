package io.tidemark.ingest.cdc.postgres;

import io.debezium.jdbc.JdbcConnection;
import io.debezium.relational.Column;
import io.debezium.relational.TableId;
import java.sql.SQLException;
import java.util.Set;
import org.apache.flink.cdc.connectors.base.config.JdbcSourceConfig;
import org.apache.flink.cdc.connectors.base.dialect.JdbcDataSourceDialect;
import org.apache.flink.cdc.connectors.base.source.assigner.state.ChunkSplitterState;
import org.apache.flink.cdc.connectors.postgres.source.PostgresChunkSplitter;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;

/**
 * Cuts a snapshot into chunks by the key's first column. A table is one chunk if Flink CDC would
 * fail on that column's type, such as {@code bytea}, {@code boolean}, an enum or a domain.
 */
final class KeySplitter extends PostgresChunkSplitter {
    private static final Set<String> SPLITTABLE =
            Set.of(
                    "int2",
                    "int4",
                    "int8",
                    "smallserial",
                    "serial",
                    "bigserial",
                    "numeric",
                    "float4",
                    "float8",
                    "text",
                    "varchar",
                    "bpchar",
                    "uuid",
                    "date",
                    "time",
                    "timestamp",
                    "timestamptz");

    KeySplitter(JdbcSourceConfig config, JdbcDataSourceDialect dialect, ChunkSplitterState state) {
        super(config, dialect, state);
    }

    /** A table without bounds is not cut. */
    @Override
    public Object[] queryMinMax(JdbcConnection jdbc, TableId table, Column key)
            throws SQLException {
        return SPLITTABLE.contains(key.typeName())
                ? super.queryMinMax(jdbc, table, key)
                : new Object[2];
    }

    @Override
    protected DataType fromDbzColumn(Column key) {
        return SPLITTABLE.contains(key.typeName()) ? super.fromDbzColumn(key) : DataTypes.STRING();
    }
}
