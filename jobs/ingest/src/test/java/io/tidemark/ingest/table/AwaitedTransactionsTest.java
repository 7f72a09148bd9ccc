package io.tidemark.ingest.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.api.Test;

class AwaitedTransactionsTest {
    private final AwaitedTransactions awaited = new AwaitedTransactions();

    @Test
    void laterTransactionsAreNotAwaited() {
        assertThat(awaited.haveEnded(Set.of("session 5 (a)"))).isFalse();
        assertThat(awaited.haveEnded(Set.of("session 5 (b)", "session 6 (c)"))).isTrue();
    }

    @Test
    void aTransactionIsFollowedThroughItsNames() {
        String prepared = AwaitedTransactions.PREPARED;

        assertThat(awaited.haveEnded(Set.of("session 5"))).isFalse();
        assertThat(awaited.haveEnded(Set.of("session 5 (a)"))).isFalse();
        assertThat(awaited.haveEnded(Set.of(prepared + 1))).isFalse();
        assertThat(awaited.haveEnded(Set.of(prepared + 2))).isTrue();
    }
}
