package io.tidemark.ingest.cdc.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;

class LogPositionTest {
    /** As format version 2 stored it: two changes into the transaction behind the commit at 100. */
    private static final Map<String, String> STORED =
            Map.of("tidemark_version", "2", "lsn", "100", "tidemark_sent", "2", "ts_usec", "0");

    private final LogPosition position = new LogPosition();

    @Test
    void aResumedTransactionSkipsExactlyWhatWasSent() {
        position.resume(STORED);

        assertThat(position.isNew(Map.of("lsn", 90L))).isFalse();
        assertThat(position.toStore(Map.of("lsn", "90")))
                .as("a checkpoint during the replay forgets nothing")
                .isEqualTo(LogPosition.offset(100, 2));
        assertThat(position.isNew(Map.of("lsn", 100L))).isFalse();
        assertThat(position.isNew(Map.of("lsn", 110L))).isTrue();
        assertThat(position.toStore(Map.of("lsn", "110"))).isEqualTo(LogPosition.offset(100, 3));
    }

    @Test
    void aQuietStretchCountsOnlyOnceAllBeforeItHasBeenSent() {
        position.resume(LogPosition.offset(100, 0));
        position.noteQuiet(120, 500);

        assertThat(position.toStore(Map.of())).isEqualTo(LogPosition.offset(100, 0));
        assertThat(position.toStore(Map.of("lsn_commit", "120")))
                .isEqualTo(LogPosition.offset(500, 0));
        assertThat(position.isNew(Map.of("lsn_commit", 120L))).isTrue();
        position.noteQuiet(120, 600);
        assertThat(position.toStore(Map.of("lsn_commit", "120")))
                .isEqualTo(LogPosition.offset(500, 1));
    }

    @Test
    void changesThatWaitForTheirCommitAreNotStoredAsSent() {
        position.resume(LogPosition.offset(100, 0));
        position.isNew(Map.of());
        position.isNew(Map.of());
        position.holdFromLastChange();
        position.isNew(Map.of());

        assertThat(position.toStore(Map.of())).isEqualTo(LogPosition.offset(100, 1));
        assertThat(position.isPastCommit(Map.of("lsn_commit", 100L))).isFalse();
        assertThat(position.isPastCommit(Map.of("lsn_commit", 120L))).isTrue();
        position.isNew(Map.of("lsn_commit", 120L));
        position.isNew(Map.of("lsn_commit", 120L));
        assertThat(position.toStore(Map.of())).isEqualTo(LogPosition.offset(120, 2));
    }

    @Test
    void version1IsRefusedWithBothNumbers() {
        Map<String, String> old = Map.of("tidemark_version", "1", "lsn", "100");

        assertThatThrownBy(() -> LogPosition.isBehind(old, 101))
                .hasMessageContainingAll("log position", "version 1", "version 2");
    }

    @Test
    void aPositionIsBehindOnceTheSlotHasPassedIt() {
        assertThat(LogPosition.isBehind(LogPosition.offset(100, 2), 100)).isFalse();
        assertThat(LogPosition.isBehind(LogPosition.offset(100, 2), 101)).isTrue();
    }

    @Test
    void aCommitStartsTheCountAgain() {
        position.resume(STORED);

        assertThat(position.isNew(Map.of("lsn", 95L, "lsn_commit", 120L))).isTrue();
        assertThat(position.toStore(Map.of("lsn", "95", "lsn_commit", "120")))
                .isEqualTo(LogPosition.offset(120, 1));
        assertThat(position.toStore(Map.of("lsn", "95", "lsn_commit", "130")))
                .isEqualTo(LogPosition.offset(130, 0));
    }
}
