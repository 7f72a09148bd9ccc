package io.tidemark.common.changelog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Early;
import io.tidemark.common.change.LaneSignal;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.clock.ProgressValve;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The markers that carry a stream's times into a topic. */
class MarkersTest {
    private final ProgressValve valve = new ProgressValve();
    private final DueMarks marks = new DueMarks("t");

    private List<String> dueAfter(long markMs, long earlyMarkMs, long restMs) {
        valve.accept(
                Progress.ofMark(0, 1, markMs, SnapshotPhase.NONE)
                        .with(Early.ofResult(earlyMarkMs, restMs)));
        marks.note(valve);
        return marks.take().stream().map(marker -> marker.type() + " " + marker.timeMs()).toList();
    }

    @Test
    void aRestIsToldOnceAndAgainOnlyAfterAMarkHasMoved() {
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
                    MARK       | {"__tidemark":"mark"}       | {"version":1,"type":"mark","table":"t","time":1748764800000}
                    EARLY_MARK | {"__tidemark":"early-mark"} | {"version":1,"type":"early-mark","table":"t","time":1748764800000}
                    REST       | {"__tidemark":"rest"}       | {"version":1,"type":"rest","table":"t","time":1748764800000}
                    """)
    void versionOneIsReadAndWrittenByteForByte(LaneSignal.Kind kind, String key, String header)
            throws Exception {
        Marker marker = Marker.parse(header.getBytes(UTF_8)).orElseThrow();
        Message message = marker.toMessage(0, UnaryOperator.identity());

        assertThat(marker.toSignal(3)).isEqualTo(new LaneSignal(kind, 3, 1_748_764_800_000L));
        assertThat(message.key()).asString(UTF_8).isEqualTo(key);
        assertThat(message.markerHeader()).asString(UTF_8).isEqualTo(header);
    }
}
