package io.tidemark.common.changelog.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.changelog.kafka.sink.DueWatermarks;
import io.tidemark.common.eventtime.WatermarkValve;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The markers that carry a stream's times into a topic. */
class MarkersTest {
    private final WatermarkValve valve = new WatermarkValve();
    private final DueWatermarks watermarks = new DueWatermarks("t");

    private List<String> dueAfter(long watermarkMs, long earlyWatermarkMs, long restMs) {
        valve.accept(
                WatermarkEvent.ofWatermark(0, 1, watermarkMs, SnapshotPhase.NONE)
                        .with(EarlyFireTimes.ofResult(earlyWatermarkMs, restMs)));
        watermarks.note(valve);
        return watermarks.take().stream()
                .map(marker -> marker.type() + " " + marker.timeMs())
                .toList();
    }

    @Test
    void aRestIsToldOnceAndAgainOnlyAfterAWatermarkHasMoved() {
        assertThat(dueAfter(10, 10, 100)).containsExactly("MARK 10", "REST 100");
        assertThat(dueAfter(10, 10, 101)).isEmpty();
        assertThat(dueAfter(20, 20, 101)).containsExactly("MARK 20");
        assertThat(dueAfter(20, 20, 102)).containsExactly("REST 102");
        assertThat(dueAfter(20, 30, 102)).containsExactly("EARLY_MARK 30");
        assertThat(dueAfter(20, 30, 103)).containsExactly("REST 103");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    WATERMARK       | {"__tidemark":"mark"}       | {"version":1,"type":"mark","table":"t","time":1748764800000}
                    EARLY_WATERMARK | {"__tidemark":"early-mark"} | {"version":1,"type":"early-mark","table":"t","time":1748764800000}
                    REST       | {"__tidemark":"rest"}       | {"version":1,"type":"rest","table":"t","time":1748764800000}
                    """)
    void versionOneIsReadAndWrittenByteForByte(SplitEvent.Kind kind, String key, String header)
            throws Exception {
        Marker marker = Marker.parse(header.getBytes(UTF_8)).orElseThrow();
        OutgoingRecord message = marker.toMessage(0, UnaryOperator.identity());

        assertThat(marker.toSplitEvent(3)).isEqualTo(new SplitEvent(kind, 3, 1_748_764_800_000L));
        assertThat(message.key()).asString(UTF_8).isEqualTo(key);
        assertThat(message.markerHeader()).asString(UTF_8).isEqualTo(header);
    }
}
