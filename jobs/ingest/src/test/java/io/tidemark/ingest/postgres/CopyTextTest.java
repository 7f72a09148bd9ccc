package io.tidemark.ingest.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class CopyTextTest {
    private static final List<String> PIECES =
            List.of(
                    "a", "N", "n", "\\", "\\N", "\\.", "\b", "\t", "\n", "\013", "\f", "\r", "\001",
                    "é", "上", "😀", " ");

    private static List<@Nullable String> cells(String line) {
        return CopyText.cells(line.getBytes(UTF_8));
    }

    @Test
    void nullDiffersFromAnEmptyTextAndFromItsOwnSpelling() {
        assertThat(cells("\\N\t\t\\\\N\tN\t\\N\n")).containsExactly(null, "", "\\N", "N", null);
        assertThat(cells("\n")).containsExactly("");
    }

    @Test
    void anyRowComesBackAsTheServerHadIt() {
        Random random = new Random(1);
        for (int round = 0; round < 2_000; round++) {
            List<@Nullable String> row = new ArrayList<>();
            for (int left = 1 + random.nextInt(5); left > 0; left--) {
                row.add(
                        random.nextInt(4) == 0
                                ? null
                                : random.ints(random.nextInt(6), 0, PIECES.size())
                                        .mapToObj(PIECES::get)
                                        .collect(joining()));
            }
            assertThat(
                            cells(
                                    row.stream()
                                            .map(CopyTextTest::spelt)
                                            .collect(joining("\t", "", "\n"))))
                    .isEqualTo(row);
        }
    }

    /** As COPY TO writes its text format. */
    private static String spelt(@Nullable String cell) {
        return cell == null
                ? "\\N"
                : cell.replace("\\", "\\\\")
                        .replace("\b", "\\b")
                        .replace("\t", "\\t")
                        .replace("\n", "\\n")
                        .replace("\013", "\\v")
                        .replace("\f", "\\f")
                        .replace("\r", "\\r");
    }
}
