package io.tidemark.common.changelog.kafka.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.changelog.kafka.admin.Topic;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ReadHorizonTest {
    private static final Topic.Compaction WEEK_AND_A_DAY =
            new Topic.Compaction(Duration.ofDays(7), Duration.ofDays(1));

    private static Map<Integer, Long> overdueAfter(ReadHorizon horizon, int days) {
        return horizon.overdue(Set.of(0, 1), WEEK_AND_A_DAY, Duration.ofDays(days).toMillis() + 1);
    }

    /** Partition 0 was opened at time 0, and partition 1 had then been read up to offset 42. */
    @Test
    void aReaderThatHasCaughtUpHasTheCompactionLagToSpare() throws IOException {
        try (InputStream sample = getClass().getResourceAsStream("/stored/topic-horizon-1.bin")) {
            ReadHorizon horizon =
                    new ReadHorizon(List.of(ReadHorizon.FORMAT.reader(sample.readAllBytes())));

            assertThat(overdueAfter(horizon, 0)).isEmpty();
            assertThat(overdueAfter(horizon, 7)).isEqualTo(Map.of(0, 0L));
            assertThat(overdueAfter(horizon, 8)).isEqualTo(Map.of(0, 0L, 1, 42L));
        }
    }
}
