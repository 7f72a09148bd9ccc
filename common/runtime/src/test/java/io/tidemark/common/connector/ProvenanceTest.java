package io.tidemark.common.connector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ProvenanceTest {
    private static SourceLineage table(String name, String database, String... servers) {
        return () ->
                Optional.of(
                        new SourceLineage.Identity(name, database, List.of(Set.of(servers)), null));
    }

    private static Provenance.Found found(SourceLineage... sources) {
        return new Provenance("job", List.of(sources), null, null).find().orElseThrow();
    }

    @Test
    void aSuccessorOwnsTheRowsOfEachServerThatItHasTakenOverFrom() {
        SourceStamp first = found(table("t", "db", "m"), table("u", "db", "y")).stamp();
        SourceStamp second = found(table("t", "db", "b", "m"), table("u", "db", "y")).stamp();
        Provenance.Found third = found(table("t", "db", "a", "b", "m"), table("u", "db", "x", "y"));

        assertThat(List.of(first, second, third.stamp()))
                .doesNotHaveDuplicates()
                .allMatch(third::gave);
    }

    @Test
    void anotherServerDatabaseOrTableOwnsNone() {
        SourceStamp stamp = found(table("t", "db", "a")).stamp();

        assertThat(
                        List.of(
                                found(table("t", "db", "b")),
                                found(table("t", "other", "a")),
                                found(table("u", "db", "a"))))
                .noneMatch(other -> other.gave(stamp));
    }

    @Test
    void theStoredStampIsStillReadAndWritten() throws IOException {
        String stored;
        try (InputStream in = getClass().getResourceAsStream("/stored/source-stamp-1.txt")) {
            stored = new String(in.readAllBytes(), UTF_8).strip();
        }
        SourceStamp stamp = found(table("t", "db", "a")).stamp().keeping();

        assertThat(stamp.text()).isEqualTo(stored).hasSize(SourceStamp.DIGITS);
        assertThat(SourceStamp.parse(stored)).contains(stamp);
        assertThat(SourceStamp.parse("2" + stored.substring(1))).isEmpty();
    }
}
