package io.tidemark.ingest.cdc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.ingest.cdc.LogNote;
import io.tidemark.ingest.cdc.TupleChange;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A tuple is spelt by its kind and those of its columns: "Ktnn" is an old row with only its key.
 */
class PgOutputTest {
    private static final int BOOL = 16;
    private static final int TEXT = 25;
    private static final int DOMAIN = 20_000;

    private final PgOutput output =
            new PgOutput(new WalPosition("slot", 0, "", 1, ""), Map.of(BOOL, "bool", TEXT, "text"));
    private final List<LogNote> notes = new ArrayList<>();

    private static ByteBuffer message(char kind) {
        return ByteBuffer.allocate(256).put((byte) kind);
    }

    private static ByteBuffer name(ByteBuffer message, String name) {
        return message.put(name.getBytes(UTF_8)).put((byte) 0);
    }

    private void send(ByteBuffer message) {
        output.read(message.flip(), 7, notes::add);
    }

    private void relation(int id, String table, int... types) {
        ByteBuffer message =
                name(name(message('R').putInt(id), "public"), table)
                        .put((byte) 'd')
                        .putShort((short) types.length);
        for (int i = 0; i < types.length; i++) {
            name(message.put((byte) 0), Character.toString('a' + i)).putInt(types[i]).putInt(-1);
        }
        send(message);
    }

    /** Each value is the kind of its tuple, in lower case. */
    private TupleChange change(String tuples) {
        ByteBuffer message = message('U').putInt(1);
        for (String tuple : tuples.split(" ", -1)) {
            message.put((byte) tuple.charAt(0)).putShort((short) (tuple.length() - 1));
            for (char kind : tuple.substring(1).toCharArray()) {
                message.put((byte) kind);
                if (kind == 't') {
                    message.putInt(1).put((byte) Character.toLowerCase(tuple.charAt(0)));
                }
            }
        }
        send(message);
        return (TupleChange) notes.get(notes.size() - 1);
    }

    @Test
    void aDomainCountsAsTheBuiltInTypeThatItRestricts() {
        send(name(name(message('Y').putInt(DOMAIN), ""), "bool"));
        send(name(name(message('Y').putInt(DOMAIN + 1), "public"), "bool"));
        relation(1, "t", BOOL, DOMAIN, DOMAIN + 1, TEXT);

        assertThat(change("Ntttt").relation().types())
                .containsExactly("bool", "bool", "text", "text");
    }

    @Test
    void aTruncateNamesEachTableAsItWasLastAnnounced() {
        relation(1, "old", TEXT);
        relation(2, "表", TEXT);
        relation(1, "renamed", TEXT);

        send(message('T').putInt(2).put((byte) 1).putInt(2).putInt(1));

        assertThat(notes)
                .filteredOn(LogNote.Unlogged.class::isInstance)
                .extracting(note -> ((LogNote.Unlogged) note).table().name())
                .containsExactly("表", "renamed");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    an insert with a NULL              | Nttn      | null            | [n, n, null]    | []
                    an unchanged large value           | Ntut      | null            | [n, null, n]    | [1]
                    the same under a new key           | Ktnn Ntut | [k, null, null] | [n, null, n]    | [1]
                    a large key that the old row has   | Ktnn Nutu | [k, null, null] | [k, n, null]    | [2]
                    a whole old row                    | Ottt Ntuu | [o, o, o]       | [n, o, o]       | []
                    a delete by key                    | Ktnn      | [k, null, null] | null            | []
                    """)
    void aValueIsLackingOnlyIfNeitherRowHasIt(
            String what, String logged, String before, String after, String unlogged) {
        relation(1, "t", TEXT, TEXT, TEXT);

        TupleChange change = change(logged);

        assertThat(
                        Stream.of(change.before(), change.after(), change.unlogged())
                                .map(String::valueOf))
                .as(what)
                .containsExactly(before, after, unlogged);
    }
}
