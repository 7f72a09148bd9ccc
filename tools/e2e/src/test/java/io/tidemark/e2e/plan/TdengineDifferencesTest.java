package io.tidemark.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The numbers that docs/tdengine.md gives as ours. */
class TdengineDifferencesTest {
    @TempDir Path folder;

    /** Each column of a stream's result, over all its windows. Rows are a second and a value. */
    private void assertListed(String select, List<String> rows, String... columns)
            throws IOException {
        Checks.write(
                folder,
                rows.stream()
                        .map(row -> "{'ts':'2025-01-01 00:00:" + row.replace(" ", "','v':") + "}")
                        .toArray(String[]::new));
        List<String[]> windows =
                Checks.select(
                                folder,
                                """
                                CREATE TABLE m (ts TIMESTAMP(3), v DOUBLE) WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl');
                                CREATE STREAM s INTO a AS %s; SELECT * FROM a ORDER BY 1;
                                """
                                        .formatted(select))
                        .stream()
                        .map(line -> line.replace(".0", "").split(",", -1))
                        .toList();
        String page = Files.readString(Project.HOME.resolve("docs/tdengine.md"));
        for (int i = 0; i < columns.length; i++) {
            int column = i + 1;
            assertThat(windows)
                    .map(window -> window[column].isEmpty() ? "NULL" : window[column])
                    .containsExactly(columns[i].split(", "));
            assertThat(page).contains("| " + columns[i] + " |");
        }
    }

    @Test
    void twaAndElapsedSeeOnlyTheWindowsOwnRows() throws IOException {
        assertListed(
                "SELECT twa(v), elapsed(ts, 1s) FROM m INTERVAL(10s)",
                List.of("02 2", "06 6", "14 14", "18 18"),
                "4, 16",
                "4, 4");
    }

    @Test
    void fillLeavesANullOfAWindowWithRowsAndPassesItOn() throws IOException {
        List<String> rows = List.of("00 1", "10 null", "30 4");
        assertListed("SELECT avg(v) FROM m INTERVAL(10s) FILL(PREV)", rows, "1, NULL, NULL, 4");
        assertListed("SELECT avg(v) FROM m INTERVAL(10s) FILL(VALUE, 0)", rows, "1, NULL, 0, 4");
        assertListed(
                "SELECT avg(v) FROM m WHERE v IS NOT NULL INTERVAL(10s) FILL(PREV)",
                rows,
                "1, 1, 1, 4");
    }
}
