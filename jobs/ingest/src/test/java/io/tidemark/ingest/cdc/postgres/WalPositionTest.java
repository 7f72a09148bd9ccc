package io.tidemark.ingest.cdc.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.error.NonRecoverableException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WalPositionTest {
    @ParameterizedTest
    @ValueSource(longs = {0, 0x16B374D848L, Long.MAX_VALUE})
    void itIsReadAsItWasWritten(long lsn) {
        WalPosition position = new WalPosition("slot", lsn, "7311859412345678901", 3, "16402");
        ByteWriter out = new ByteWriter();
        position.write(out);
        ByteReader in = new ByteReader(out.writeText("next").toArray());
        assertThat(WalPosition.read(in)).isEqualTo(position);
        assertThat(in.readText()).isEqualTo("next");
    }

    @Test
    void aLaterVersionIsRefused() {
        assertThatThrownBy(
                        () ->
                                WalPosition.read(
                                        new ByteReader(new ByteWriter().writeLong(99).toArray())))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContainingAll("log position", "99");
    }

    @Test
    void itIsSpeltAsPostgresDoes() {
        assertThat(new WalPosition("s", 0x16B374D848L, "", 0, ""))
                .hasToString("LSN 16/B374D848 of the slot s");
    }
}
