package io.tidemark.ingest.cdc.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class BinlogPositionTest {
    /** As format version 1 stored it: two changes into the transaction at 400. */
    private static final Map<String, String> STORED_V1 =
            Map.of(
                    "tidemark_version",
                    "1",
                    "tidemark_server",
                    "uuid",
                    "file",
                    "binlog.999999",
                    "pos",
                    "400",
                    "tidemark_sent",
                    "2",
                    "tidemark_prepared",
                    "X'61',X'',1");

    private final BinlogPosition position = new BinlogPosition();

    private static Map<String, ?> at(String file, long pos) {
        return Map.of("file", file, "pos", pos);
    }

    @Test
    void aResumedTransactionSkipsExactlyWhatWasSent() {
        position.resume(STORED_V1);

        assertThat(position.isNew(at("binlog.999999", 400))).isFalse();
        assertThat(position.toStore())
                .as("a checkpoint during the replay forgets nothing")
                .containsAllEntriesOf(STORED_V1);
        assertThat(position.isNew(at("binlog.999999", 400))).isFalse();
        assertThat(position.isNew(at("binlog.999999", 400))).isTrue();
        assertThat(position.toStore()).containsEntry("tidemark_sent", "3");
    }

    @Test
    void itMovesOnlyForwardAlsoIntoAFileWithALongerNumber() {
        position.resume(STORED_V1);

        position.follow(at("binlog.999999", 0));
        assertThat(position.toStore()).containsAllEntriesOf(STORED_V1);
        assertThat(position.isNew(at("binlog.1000000", 4))).isTrue();
        assertThat(position.toStore())
                .containsEntry("file", "binlog.1000000")
                .containsEntry("tidemark_sent", "1");
    }
}
