package io.tidemark.common.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HealingTest {
    private static Optional<Healing> unfinished(String token, ReconcileStage stage) {
        return Healing.unfinishedIn(
                Map.of(Clause.REPAIR.id(), token, Clause.STAGE.id(), stage.name()));
    }

    @Test
    void theStoredTokenIsStillReadAndWritten() throws IOException {
        String stored;
        try (InputStream in = getClass().getResourceAsStream("/stored/healing-1.txt")) {
            stored = new String(in.readAllBytes(), UTF_8).strip();
        }
        Healing healing = Healing.ofParts();
        healing.parts().addAll(List.of("sink:t", "table:m"));
        healing.doubtful().put("sink:t", "DELETE_MARK");

        assertThat(healing.request().token()).isEqualTo(stored);
        assertThat(unfinished(stored, ReconcileStage.GATHERING)).contains(healing);
        assertThat(unfinished(stored, ReconcileStage.DONE)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aSecondReadingGoesOnWithoutItsFlagOnlyIfTheJobBeganIt(int rebuilt) {
        List<String> streams = List.of("s", "t").subList(0, rebuilt);
        Healing healing = Healing.ofTables(List.of("a", "b"), streams);
        RepairRequests repairs = new RepairRequests(Map.of());
        repairs.heal(healing);

        assertThat(unfinished(repairs.reread().token(), ReconcileStage.WAITING)).contains(healing);
        assertThat(unfinished("--resnapshot a@1", ReconcileStage.WAITING)).isEmpty();
    }
}
