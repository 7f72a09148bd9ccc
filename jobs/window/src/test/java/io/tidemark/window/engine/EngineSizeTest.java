package io.tidemark.window.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.codec.ByteReader;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class EngineSizeTest {
    /**
     * Version 2 of the window's tally: 9 rows and 3 open windows, of which two close at 100 without
     * a timer.
     */
    private static final String SAMPLE = "8109810381648102";

    @Test
    void storedWindowsWithoutATimerAreCountedOutByTheWatermark() {
        EngineSize size = new EngineSize(false);
        size.add(new ByteReader(HexFormat.of().parseHex(SAMPLE)));

        size.closeUntimed(99);
        assertThat(size.openWindows()).isEqualTo(3);
        size.closeUntimed(100);
        assertThat(size.openWindows()).isOne();
        assertThat(size.rows()).isEqualTo(9);
    }
}
