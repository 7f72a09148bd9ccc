package io.tidemark.window.operator;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CacheShareTest {
    @ParameterizedTest
    @CsvSource({
        "1024, 1, 1, 256",
        "8192, 1, 1, 256",
        "1024, 2, 1, 128",
        "1024, 1, 2, 128",
        "1024, 1, 16, 64",
        "1024, 16, 1, 16",
        "128, 1, 4, 32"
    })
    void anEngineLeavesRoomForOtherEnginesAndSlots(
            long heapMiB, int engines, int taskSlots, long expectedMiB) {
        assertThat(CacheShare.bytes(heapMiB << 20, engines, taskSlots))
                .isEqualTo(expectedMiB << 20);
    }
}
