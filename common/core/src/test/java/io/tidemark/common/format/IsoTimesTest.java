package io.tidemark.common.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Random;
import org.junit.jupiter.api.Test;

class IsoTimesTest {
    private final Random random = new Random(4);

    @Test
    void aTimeIsWrittenAsTheLibraryWritesIt() {
        for (int i = 0; i < 5_000; i++) {
            int unit = (int) Math.pow(10, random.nextInt(10));
            LocalDateTime time =
                    LocalDateTime.ofEpochSecond(
                            random.nextLong(-1L << 37, 1L << 39),
                            random.nextInt(1_000_000_000) / unit * unit,
                            ZoneOffset.UTC);
            assertThat(IsoTimes.format(time))
                    .isEqualTo(
                            DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' '));
        }
    }
}
