package io.tidemark.ingest.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.TableRef;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CaptureStateTest {
    private static final List<String> TEXTS = List.of("", "a", "\0\1", "表 'x'", "80");
    private final Random random = new Random(1);

    private <T> T oneOf(List<T> all) {
        return all.get(random.nextInt(all.size()));
    }

    private String text() {
        return oneOf(TEXTS);
    }

    private <T> List<T> some(Supplier<T> each) {
        return Stream.generate(each).limit(random.nextInt(4)).toList();
    }

    private CaptureState.Shard shard() {
        CaptureState.Scan scan =
                random.nextBoolean()
                        ? null
                        : new CaptureState.Scan(
                                oneOf(List.of(ScanKind.values())),
                                text(),
                                random.nextBoolean(),
                                some(this::text));
        return new CaptureState.Shard(
                new TableRef(text(), text()),
                text(),
                scan,
                text(),
                random.nextLong(),
                random.nextLong());
    }

    @Test
    void anyStateIsReadAsItWasWritten() {
        for (int round = 0; round < 300; round++) {
            byte[] position = new byte[random.nextInt(4)];
            random.nextBytes(position);
            List<CaptureState.Table> tables =
                    some(
                            () ->
                                    new CaptureState.Table(
                                            text(),
                                            text(),
                                            random.nextBoolean(),
                                            text(),
                                            new DatabaseIdentity(
                                                    text(), Set.copyOf(some(this::text))),
                                            some(this::shard)));
            CaptureState copy = CaptureState.of(new CaptureState(tables, () -> position).toBytes());
            assertThat(copy.tables()).isEqualTo(tables);
            assertThat(copy.position().toBytes()).isEqualTo(position);
        }
    }

    @Test
    void aLaterVersionIsRefused() {
        assertThatThrownBy(() -> CaptureState.of(new ByteWriter().writeLong(99).toArray()))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContainingAll("capture state", "99");
    }
}
