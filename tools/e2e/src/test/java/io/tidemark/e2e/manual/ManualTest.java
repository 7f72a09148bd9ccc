package io.tidemark.e2e.manual;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.tidemark.common.metrics.StreamCounter;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Manual;
import io.tidemark.e2e.support.ManualCommand;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the manual true, as far as that needs no server. */
class ManualTest {
    @Test
    void everyCommandShownHasAConstant() throws IOException {
        List<String> known = new ArrayList<>();
        for (ManualCommand command : ManualCommand.values()) {
            known.add(command.text());
        }
        // Running bin/test from a test would never end.
        assertThat(Manual.commands())
                .filteredOn(command -> !command.matches("bin/test( --quick| --long)?"))
                .containsExactlyInAnyOrderElementsOf(known);
    }

    @Test
    void everyCommandsConstantIsUsedByAnIntegrationTest() {
        assertThat(
                        new ClassFileImporter()
                                .importPackages("io.tidemark.e2e").stream()
                                        .filter(type -> type.getName().endsWith("IT"))
                                        .flatMap(type -> type.getFieldAccessesFromSelf().stream())
                                        .filter(
                                                access ->
                                                        access.getTargetOwner()
                                                                .isEquivalentTo(
                                                                        ManualCommand.class))
                                        .map(access -> ManualCommand.valueOf(access.getName())))
                .contains(ManualCommand.values());
    }

    @Test
    void theExampleOnAFileGivesTheCorrectedTableAndTheSummaryShown() throws IOException {
        Outcome run =
                Cli.call(
                        "run",
                        Project.script("examples/from-file"),
                        "-D",
                        "READINGS=" + Project.SQL.resolve("examples/readings.jsonl"));

        assertThat(run.lines())
                .containsExactly(
                        "ts                   location  readings  voltage  peak",
                        "-------------------  --------  --------  -------  -----",
                        "2025-06-01 08:00:00  北京      2         220.0    221.0",
                        "2025-06-01 08:00:00  天津      1         218.5    218.5",
                        "2025-06-01 08:10:00  北京      1         220.5    220.5");
        assertThat(Manual.blocks("text")).contains(run.err());
    }

    /** Those of the recipes are run as the page shows them. */
    @Test
    void everyOtherStatementShownIsInAnExampleThatATestRuns() throws IOException {
        StringBuilder examples = new StringBuilder();
        for (String name : List.of("daily", "watermark", "alerts", "mirror")) {
            examples.append(Files.readString(Path.of(Project.script(name))));
        }
        List<String> shown = new ArrayList<>(Manual.blocks("sql"));
        shown.removeAll(Manual.matches("(?s)```sql\n(.*?)```", Recipe.PAGE));
        assertThat(examples.toString())
                .contains(
                        shown.stream()
                                .flatMap(block -> Stream.of(block.strip().split("\n\n")))
                                .toList());
    }

    @Test
    void everyRecipeHasAConstantThatATestRuns() throws IOException {
        assertThat(Manual.matches("(?m)^## (.*)", Recipe.PAGE))
                .containsExactlyElementsOf(
                        Stream.of(Recipe.values()).map(Recipe::heading).toList());
        assertThat(new ClassFileImporter().importClass(RecipesIT.class).getFieldAccessesFromSelf())
                .map(access -> access.getName())
                .containsAll(Stream.of(Recipe.values()).map(Recipe::name).toList());
    }

    @Test
    void theTableOfMetricsHasEveryCount() throws IOException {
        assertThat(Manual.matches("(?m)^\\| `(\\w+)`", Project.HOME.resolve("docs/metrics.md")))
                .containsAll(Stream.of(StreamCounter.values()).map(StreamCounter::metric).toList());
    }

    @Test
    void everyLinkLeadsToAFileAndItsHeading() throws IOException {
        for (Path page : Manual.pages()) {
            for (String link : Manual.matches("]\\(([^)]+)\\)", page)) {
                String[] parts = link.split("#", 2);
                Path file = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
                assertThat(file).as("%s in %s", link, page).exists();
                if (parts.length == 2) {
                    assertThat(Manual.matches("(?m)^#+ (.*)", file))
                            .map(
                                    heading ->
                                            heading.toLowerCase(Locale.ROOT)
                                                    .replaceAll("[^\\w -]", "")
                                                    .replace(' ', '-'))
                            .as("%s in %s", link, page)
                            .contains(parts[1]);
                }
            }
        }
    }
}
