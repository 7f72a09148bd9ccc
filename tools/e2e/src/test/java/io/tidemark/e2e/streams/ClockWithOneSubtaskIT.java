package io.tidemark.e2e.streams;

import org.junit.jupiter.api.Tag;

/** {@link ClockIT} with one subtask, which reads both partitions. */
@Tag("long")
class ClockWithOneSubtaskIT extends ClockIT {
    ClockWithOneSubtaskIT() throws Exception {}

    @Override
    int parallelism() {
        return 1;
    }
}
