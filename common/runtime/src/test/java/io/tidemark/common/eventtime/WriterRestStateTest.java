package io.tidemark.common.eventtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.codec.ByteWriter;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WriterRestStateTest {
    private static final long REST_MS = 1_748_764_800_000L;

    /** Split 7 at revision 2. */
    private static final String VERSION_1 = "8101810781028601972a813400";

    private static SplitClock withWatermarks(int count) {
        SplitClock split = new SplitClock();
        for (int watermark = 0; watermark < count; watermark++) {
            split.onWatermark(watermark, 1);
        }
        return split;
    }

    private static SplitClock restored(SplitClock split) {
        WriterRestState.read(
                WriterRestState.FORMAT.reader(HexFormat.of().parseHex(VERSION_1)),
                Map.of(7, split));
        return split;
    }

    @Test
    void todaysWriterGivesTheNewestSample() {
        SplitClock resting = withWatermarks(1);
        resting.setWriterRest(REST_MS);
        ByteWriter out = WriterRestState.FORMAT.writer();

        WriterRestState.write(Map.of(7, resting, 8, withWatermarks(1)), out);

        assertThat(HexFormat.of().formatHex(out.toArray())).isEqualTo(VERSION_1);
    }

    @Test
    void aStoredRestHoldsUnlessItsSplitHasMovedOn() {
        assertThat(restored(withWatermarks(2)).writerRestMs()).isEqualTo(REST_MS);
        assertThat(restored(withWatermarks(3)).writerRests()).isFalse();
    }
}
