package io.tidemark.ingest.cdc.mysql;

import io.debezium.connector.mysql.MySqlConnection;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.ingest.binlog.BinlogPlace;
import io.tidemark.ingest.binlog.BinlogStatus;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.cdc.connectors.mysql.debezium.DebeziumUtils;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplitSerializer;
import org.apache.flink.cdc.connectors.mysql.source.utils.TableDiscoveryUtils;

/**
 * Where the log is first read, and the tables' columns there. Flink CDC would look those up after
 * the snapshot, and misread the changes from before an ALTER TABLE.
 *
 * @param schemas a split that holds nothing else, as Flink CDC stores it in that version
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record BinlogStart(BinlogPlace place, int schemasVersion, byte[] schemas) implements SourceEvent {
    static BinlogStart now(Connection connection, MySqlSourceConfig config)
            throws SQLException, IOException {
        try (MySqlConnection debezium = DebeziumUtils.createMySqlConnection(config)) {
            BinlogPlace place = BinlogStatus.of(connection).end();
            MySqlPartition server =
                    new MySqlPartition(config.getMySqlConnectorConfig().getLogicalName());
            MySqlBinlogSplit holder =
                    new MySqlBinlogSplit(
                            "schemas",
                            BinlogOffset.ofEarliest(),
                            BinlogOffset.ofNonStopping(),
                            List.of(),
                            TableDiscoveryUtils.discoverSchemaForCapturedTables(
                                    server, config, debezium),
                            0);
            return new BinlogStart(
                    place,
                    MySqlSplitSerializer.INSTANCE.getVersion(),
                    MySqlSplitSerializer.INSTANCE.serialize(holder));
        }
    }

    Map<TableId, TableChanges.TableChange> tableSchemas() throws IOException {
        return MySqlSplitSerializer.INSTANCE.deserialize(schemasVersion, schemas).getTableSchemas();
    }

    ByteWriter write(ByteWriter out) {
        return out.writeText(place.server())
                .writeText(place.file())
                .writeLong(place.position())
                .writeLong(schemasVersion)
                .writeBlock(schemas);
    }

    static BinlogStart read(ByteReader in) {
        return new BinlogStart(
                new BinlogPlace(in.readText(), in.readText(), in.readLong()),
                in.readInt(),
                in.readBlock());
    }
}
