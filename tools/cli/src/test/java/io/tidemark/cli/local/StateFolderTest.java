package io.tidemark.cli.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.cli.status.JobReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateFolderTest {
    @TempDir Path root;

    /** What version 1 posted of a job that ran, long ago. */
    private Path postSample() throws IOException {
        Path folder = Files.createDirectories(SavedState.of(root, "my.shop").folder());
        Files.copy(
                Path.of("src/test/resources/stored/status-v1.json"),
                folder.resolve(Mailbox.STATUS));
        return folder;
    }

    @Test
    void theStoredSampleOpensWholeAndIsWrittenAsItWas() throws IOException {
        Path folder = postSample();
        String stored = Files.readString(folder.resolve(Mailbox.STATUS)).strip();
        Mailbox mailbox = new Mailbox(folder);
        Mailbox.Status status = mailbox.status().orElseThrow();

        mailbox.post(status);

        assertThat(status.job().figures().tables().get(0).rowsRead()).isEqualTo(40);
        assertThat(folder.resolve(Mailbox.STATUS)).hasContent(stored);
    }

    @Test
    void aSilentJobIsUnreachableWhileItsProcessHoldsTheFolderAndElseKilled() throws IOException {
        StateFolder state = new StateFolder(root);
        try (WorkFolder held = WorkFolder.locked(postSample())) {
            assertThat(state.report("my.shop").state())
                    .as("%s", held.path())
                    .isEqualTo(JobReport.UNREACHABLE);
            assertThatThrownBy(() -> state.running("my.shop"))
                    .hasMessageContaining("it is UNREACHABLE");
        }
        JobReport killed = state.report("my.shop");

        assertThat(killed.state()).isEqualTo(JobReport.KILLED);
        assertThat(killed.figures().lagMs()).isNull();
        assertThat(killed.figures().logHeldBytes()).isEqualTo(4096);
    }

    @Test
    void theFolderOfAnEarlierReleaseIsAStoppedJobAndASandboxIsNone() throws IOException {
        Files.createDirectories(root.resolve("old/checkpoints"));
        Files.createDirectories(root.resolve("sandbox/kafka"));
        StateFolder state = new StateFolder(root);

        assertThat(state.names()).containsExactly("old");
        assertThat(state.report("old").state()).isEqualTo(JobReport.STOPPED);
        assertThat(state.stateOf("sandbox")).isEmpty();
    }

    @Test
    void aLaterVersionIsRefusedAndAFileThatAPowerCutHasEmptiedIsNone() throws IOException {
        Path file = postSample().resolve(Mailbox.STATUS);
        StateFolder state = new StateFolder(root);

        Files.writeString(file, "{\"version\":2}");
        assertThatThrownBy(() -> state.report("my.shop")).hasMessageContaining("version 2");
        Files.writeString(file, "");
        assertThat(state.report("my.shop").state()).isEqualTo(JobReport.STOPPED);
    }
}
