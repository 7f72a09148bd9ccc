package io.tidemark.common.clock;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.bytes.ByteWriter;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WriterRestsTest {
    private static final long REST_MS = 1_748_764_800_000L;

    /** Lane 7 at revision 2. */
    private static final String VERSION_1 = "8101810781028601972a813400";

    private static Lane withMarks(int count) {
        Lane lane = new Lane();
        for (int mark = 0; mark < count; mark++) {
            lane.follow(mark, 1);
        }
        return lane;
    }

    private static Lane restored(Lane lane) {
        WriterRests.read(
                WriterRests.FORMAT.reader(HexFormat.of().parseHex(VERSION_1)), Map.of(7, lane));
        return lane;
    }

    @Test
    void todaysWriterGivesTheNewestSample() {
        Lane resting = withMarks(1);
        resting.setWriterRest(REST_MS);
        ByteWriter out = WriterRests.FORMAT.writer();

        WriterRests.write(Map.of(7, resting, 8, withMarks(1)), out);

        assertThat(HexFormat.of().formatHex(out.toArray())).isEqualTo(VERSION_1);
    }

    @Test
    void aStoredRestHoldsUnlessItsLaneHasMovedOn() {
        assertThat(restored(withMarks(2)).writerRestMs()).isEqualTo(REST_MS);
        assertThat(restored(withMarks(3)).writerRests()).isFalse();
    }
}
