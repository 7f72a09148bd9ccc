package io.tidemark.ingest.cdc.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import io.tidemark.ingest.binlog.BinlogPlace;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What this package assumes of its libraries. A failure names the class to reread. */
class MySqlCdcAssumptionsTest {
    @Test
    void flinkCdcStartsAtOurPosition() {
        BinlogOffset start =
                new BinlogPosition(
                                new BinlogPlace("server", "binlog.000007", 4711),
                                0,
                                "",
                                Set.of(),
                                Map.of(),
                                Map.of())
                        .toSplit()
                        .getStartingOffset();
        assertThat(start.getFilename() + ":" + start.getPosition())
                .as("Reread BinlogPosition")
                .isEqualTo("binlog.000007:4711");
    }

    @Test
    void theBinlogClientSaysWhetherAGtidIsNew() {
        String server = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
        GtidSet read = new GtidSet(server + ":1-3:7");
        assertThat(Stream.of(2, 7, 4, 4, 9).map(number -> read.add(server + ":" + number)))
                .as("Reread BinlogGuard")
                .containsExactly(false, false, true, false, true);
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
                    org/apache/flink/cdc/connectors/mysql/source/MySqlSource | flink-connector-mysql-cdc-3.6.0-2.2 | Binlog, BinlogReader and CdcConnection
                    io/debezium/connector/mysql/MySqlPartition | debezium-connector-mysql-1.9.8.Final | BinlogGuard and ExactValues
                    com/github/shyiko/mysql/binlog/BinaryLogClient | mysql-binlog-connector-java-0.27.2 | BinlogReader and EstablishedSocket
                    """)
    void theLibraryIsTheVersionThatWasRead(String resource, String jar, String classes) {
        assertThat(String.valueOf(getClass().getResource("/" + resource + ".class")))
                .as("Reread %s against the new version, then update this line", classes)
                .contains(jar + ".jar");
    }
}
