package io.tidemark.ingest.cdc.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.connector.mysql.MySqlConnection;
import io.tidemark.ingest.binlog.BinlogPlace;
import io.tidemark.ingest.binlog.BinlogStatus;
import java.sql.SQLException;
import java.util.HexFormat;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;

/**
 * Debezium's connection, on which the server seems to have no GTIDs. We go by file and position,
 * and Debezium fails on a GTID with a tag, such as {@code 3e11fa47-...:nightly:7}.
 */
class CdcConnection extends MySqlConnection {
    CdcConnection(MySqlSourceConfig config) {
        super(
                new MySqlConnectionConfiguration(
                        config.getDbzConfiguration(), config.getJdbcProperties()));
    }

    @Override
    public boolean isGtidModeEnabled() {
        return false;
    }

    /** Flink CDC runs it at once, and takes a fifth column for the GTIDs. */
    @Override
    public String getShowBinaryLogStatement() {
        try {
            BinlogPlace end = BinlogStatus.of(connection()).end();
            return "SELECT _utf8mb4 x'%s', %s"
                    .formatted(
                            HexFormat.of().formatHex(end.file().getBytes(UTF_8)), end.position());
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot find the end of the binary log.", e);
        }
    }
}
