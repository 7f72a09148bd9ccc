package io.tidemark.ingest.cdc.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import io.debezium.relational.TableId;
import io.tidemark.ingest.binlog.BinlogPlace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplitSerializer;
import org.apache.flink.cdc.connectors.mysql.source.utils.StatementUtils;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What this package assumes of its libraries. A failure names the class to reread. */
class MySqlCdcAssumptionsTest {
    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void flinkCdcReadsEveryChunkBySelectStar(boolean first, boolean last) {
        assertThat(
                        StatementUtils.buildSplitScanQuery(
                                new TableId("db", null, "t"),
                                RowType.of(new IntType()),
                                first,
                                last))
                .as("Reread ChunkFetcher")
                .startsWith(ChunkFetcher.SELECT_ALL + "FROM");
    }

    @Test
    void flinkCdcStoresOurKeysInItsOffsetAndStartsAtOurPosition() throws IOException {
        BinlogPosition position = new BinlogPosition();
        position.start(new BinlogPlace("server", "binlog.000007", 4711));
        MySqlSplitSerializer splits = MySqlSplitSerializer.INSTANCE;
        byte[] stored =
                splits.serialize(
                        new MySqlBinlogSplit(
                                "log",
                                new BinlogOffset(position.toStore()),
                                BinlogOffset.ofNonStopping(),
                                List.of(),
                                Map.of(),
                                0));

        BinlogOffset restored =
                splits.deserialize(splits.getVersion(), stored).asBinlogSplit().getStartingOffset();

        assertThat(restored.getOffset())
                .as("Reread BinlogPosition")
                .containsAllEntriesOf(position.toStore());
        assertThat(restored.getFilename() + ":" + restored.getPosition())
                .as("Reread BinlogPosition")
                .isEqualTo("binlog.000007:4711");
    }

    @Test
    void theBinlogClientLetsUsReadATimeInJson() {
        // An opaque value: its MySQL type, its length, and the time with the hours from bit 36.
        byte[] json =
                ByteBuffer.allocate(11)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .put((byte) 0x0f)
                        .put((byte) ColumnType.TIME.getCode())
                        .put((byte) 8)
                        .putLong(-(2L << 36))
                        .array();
        assertThat(BinlogJson.of(json)).as("Reread BinlogJson").isEqualTo("\"-02:00:00.000000\"");
    }

    /** What only a server can show is covered by the end-to-end tests, and by reading. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    org/apache/flink/cdc/connectors/mysql/source/MySqlSource | flink-connector-mysql-cdc-3.6.0-2.2 | BinlogSource, BinlogEnumerator, SplitFetcher, ChunkFetcher and CdcConnection
                    io/debezium/connector/mysql/MySqlPartition | debezium-connector-mysql-1.9.8.Final | BinlogGuard and ExactValues
                    com/github/shyiko/mysql/binlog/BinaryLogClient | mysql-binlog-connector-java-0.27.2 | LogFetcher and EstablishedSocket
                    """)
    void theLibraryIsTheVersionThatWasRead(String resource, String jar, String classes) {
        assertThat(String.valueOf(getClass().getResource("/" + resource + ".class")))
                .as("Reread %s against the new version, then update this line", classes)
                .contains(jar + ".jar");
    }
}
