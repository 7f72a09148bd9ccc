package io.tidemark.ingest.cdc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.ingest.cdc.LogNote;
import io.tidemark.ingest.table.TableRef;
import java.nio.ByteBuffer;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.core.Oid;

/**
 * A tuple is spelt by its kind and those of its columns: "Ktnn" is an old row with only its key.
 */
class PgOutputTest {
    private static final int DOMAIN = 20_000;
    private final PgOutput output = new PgOutput();

    private static ByteBuffer name(ByteBuffer message, String name) {
        return message.put(name.getBytes(UTF_8)).put((byte) 0);
    }

    private static ByteBuffer type(int id, String schema, String base) {
        return name(name(ByteBuffer.allocate(64).putInt(id), schema), base).flip();
    }

    /** Its columns are named a, b and so on. A text column has no modifier. */
    private static ByteBuffer relation(int id, String table, int... types) {
        ByteBuffer message =
                name(name(ByteBuffer.allocate(256).putInt(id), "public"), table)
                        .put((byte) 'd')
                        .putShort((short) types.length);
        for (int i = 0; i < types.length; i++) {
            name(message.put((byte) 0), Character.toString('a' + i))
                    .putInt(types[i])
                    .putInt(types[i] == Oid.TEXT ? -1 : 9);
        }
        return message.flip();
    }

    private static ByteBuffer change(String tuples) {
        ByteBuffer message = ByteBuffer.allocate(256).putInt(1);
        for (String tuple : tuples.split(" ", -1)) {
            message.put((byte) tuple.charAt(0)).putShort((short) (tuple.length() - 1));
            for (char kind : tuple.substring(1).toCharArray()) {
                message.put((byte) kind);
                // A value that could pass for the kinds of further columns.
                if (kind == 't') {
                    message.putInt(3).put("unN".getBytes(UTF_8));
                }
            }
        }
        return message.flip();
    }

    @Test
    void numericColumnsAndDomainsOverThemBecomeText() {
        output.type(type(DOMAIN, "", "numeric"));
        output.type(type(DOMAIN + 1, "public", "numeric"));
        output.type(type(DOMAIN + 2, "", "int4"));
        ByteBuffer message =
                relation(1, "表", Oid.INT4, Oid.NUMERIC, DOMAIN, DOMAIN + 1, DOMAIN + 2);
        output.relation(message);
        assertThat(message.rewind())
                .isEqualTo(relation(1, "表", Oid.INT4, Oid.TEXT, Oid.TEXT, DOMAIN + 1, DOMAIN + 2));
    }

    @Test
    void aTruncateNamesEachTableAsItWasLastAnnounced() {
        output.relation(relation(1, "old", Oid.INT4));
        output.relation(relation(2, "表", Oid.INT4));
        output.relation(relation(1, "renamed", Oid.INT4));
        assertThat(
                        output.truncated(
                                ByteBuffer.allocate(13)
                                        .putInt(2)
                                        .put((byte) 1)
                                        .putInt(2)
                                        .putInt(1)
                                        .flip()))
                .containsExactly(new TableRef("public", "表"), new TableRef("public", "renamed"));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    an insert with a NULL              | Nttn      | Nttn      | '' | ''
                    an unchanged large value           | Ntut      | Ntnt      | '' | b
                    the same under a new key           | Ktnn Ntut | Ktnn Ntnt | bc | b
                    a large key that the old row has   | Ktnn Nutu | Ktnn Nutn | bc | c
                    a whole old row                    | Ottt Ntuu | Ottt Ntuu | '' | ''
                    a delete by key                    | Ktnn      | Ktnn      | bc | ''
                    """)
    void aValueIsLackingOnlyIfNeitherRowHasIt(
            String what, String logged, String edited, String before, String after) {
        output.relation(relation(1, "t", Oid.TEXT, Oid.TEXT, Oid.TEXT));
        ByteBuffer message = change(logged);
        assertThat(output.gaps(message))
                .as(what)
                .isEqualTo(new LogNote.Gaps(columns(before), columns(after)));
        assertThat(message.rewind()).isEqualTo(change(edited));
    }

    private static Set<String> columns(String letters) {
        return letters.chars().mapToObj(Character::toString).collect(toSet());
    }
}
