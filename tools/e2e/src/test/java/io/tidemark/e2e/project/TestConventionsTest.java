package io.tidemark.e2e.project;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The rules of docs/contributing.md for the tests themselves. */
class TestConventionsTest {
    private static void assertNoTestHas(String pattern) throws IOException {
        List<Path> tests =
                Project.javaSources().stream()
                        .filter(file -> file.toString().contains("/src/test/"))
                        .filter(file -> !file.endsWith("TestConventionsTest.java"))
                        .toList();
        assertThat(tests).isNotEmpty();
        for (Path file : tests) {
            assertThat(Files.readString(file).lines().filter(line -> line.matches(pattern)))
                    .as(file.toString())
                    .isEmpty();
        }
    }

    @Test
    void noTestWaitsByTheWallClock() throws IOException {
        assertNoTestHas(
                ".*(Thread\\.sleep|SECONDS\\.sleep|parkNanos|Deadline\\.fromNow|\\.during\\(|\\.pollDelay\\(|Instant\\.now\\(\\)\\)?\\.is(Before|After)).*");
    }

    @Test
    void testsAreNamedByTheirRuleAndCarryNoCode() throws IOException {
        assertNoTestHas(".*void ([a-z]\\d+[A-Z]\\w*|\\w*[a-z]([A-Z]\\d{1,2})+)\\(.*");
    }
}
