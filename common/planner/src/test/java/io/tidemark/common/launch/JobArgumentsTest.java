package io.tidemark.common.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.error.ScriptException;
import io.tidemark.common.state.RepairFlag;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.RepairRequests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobArgumentsTest {
    @TempDir Path folder;

    private RepairRequests repairsOf(String... flags) throws IOException {
        String script = Files.writeString(folder.resolve("job.sql"), "").toString();
        return new RepairRequests(
                JobArguments.parse(
                                Stream.concat(Stream.of(flags), Stream.of(script))
                                        .toArray(String[]::new))
                        .definitions());
    }

    @Test
    void theSameFlagsAreOneRequestInAnyOrderUntilALabelChanges() throws IOException {
        RepairRequests first =
                repairsOf("--rebuild", "a", "--resnapshot=t", "--rebuild", "b", "--from-now", "c");
        String stored = first.ofStream("a").token();

        assertThat(first.names(RepairFlag.RESNAPSHOT, "t")).isTrue();
        assertThat(first.ofStream("b").isDueAfter("")).isTrue();
        assertThat(first.ofStream("c").readsAgain()).isFalse();
        assertThat(first.ofStream("d")).isEqualTo(RepairRequest.NONE);
        assertThat(
                        repairsOf("--resnapshot", "t", "--rebuild", "b,a")
                                .ofStream("a")
                                .isDueAfter(stored))
                .isFalse();
        assertThat(
                        repairsOf("--resnapshot", "t", "--rebuild", "b,a@2")
                                .ofStream("a")
                                .isDueAfter(stored))
                .isTrue();
    }

    @Test
    void aFlagWithoutANameIsAWrongCall() {
        assertThatThrownBy(() -> JobArguments.parse("job.sql", "--rebuild"))
                .isInstanceOf(ScriptException.class)
                .hasMessageContaining("--rebuild takes a name");
    }
}
