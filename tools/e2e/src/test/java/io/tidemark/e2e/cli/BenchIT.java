package io.tidemark.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tidemark.e2e.support.ManualCommand;
import io.tidemark.sandbox.ClickHouseServer;
import io.tidemark.sandbox.MySqlServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** Every part of {@code bin/bench}, at a size that times nothing but checks every result. */
@Tag("long")
@Isolated("It keeps both processors busy.")
public class BenchIT {
    @TempDir Path folder;

    @Test
    void everyContestantIsRightAndEveryTargetIsJudged() throws Exception {
        List<String> report =
                ManualCommand.BENCH_QUICK.run(folder, Map.of(), "--changes", "5000").lines();
        assertThat(report)
                .filteredOn(line -> line.endsWith(" met") || line.endsWith(" missed"))
                .hasSize(20);
        JsonNode figures = new ObjectMapper().readTree(folder.resolve("figures.json").toFile());
        assertThat(figures.path("laps"))
                .hasSize(40)
                .allMatch(lap -> lap.path("wrong").asLong(-1) == 0);
        assertThat(figures.path("figures"))
                .hasSize(24)
                .allMatch(figure -> figure.path("measured").asDouble() > 0);
    }

    @Test
    void theOtherPartsCheckTheirResults() throws Exception {
        String[] small =
                "--changes 5000 --races first-load,large-load,idle,standard,join,counter,mirror,tables,growth --rows 20000 --methods trigger --rounds 1"
                        .split(" ");
        assertThat(ManualCommand.BENCH.run(folder, Map.of(), small).lines())
                .filteredOn(line -> line.endsWith(" right"))
                .hasSize(
                        34
                                + (MySqlServer.isInstalled() ? 11 : 0)
                                + (ClickHouseServer.isInstalled() ? 5 : 0));
    }

    @Test
    void aFileThatCannotBeWrittenIsRefusedBeforeAnyRace() throws Exception {
        assertThat(
                        ManualCommand.BENCH
                                .run(folder, Map.of(), "--json", "missing/figures.json")
                                .error(2))
                .contains("--json", "folder");
    }
}
