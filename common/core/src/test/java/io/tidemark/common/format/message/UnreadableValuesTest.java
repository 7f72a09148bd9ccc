package io.tidemark.common.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.format.ValueNotation;
import io.tidemark.common.format.message.MessageReader.Envelope;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What an unreadable value costs, in each envelope. The job uses {@code v}, and not {@code spare}.
 */
class UnreadableValuesTest {
    private static final TableShape TABLE =
            new TableShape(
                    "m",
                    (RowType)
                            LogicalTypeParser.parse(
                                    "ROW<id INT NOT NULL, v INT, spare BYTES NOT NULL>",
                                    UnreadableValuesTest.class.getClassLoader()),
                    List.of(0));

    private static String read(boolean byKey, String message) {
        MessageReader.Format format =
                new MessageReader.Format(
                        TABLE,
                        Envelope.AUTO,
                        byKey,
                        null,
                        ValueNotation.DEFAULT,
                        new ColumnUse(Set.of("spare"), null));
        return new MessageReader(format)
                .read(message.replace('\'', '"').getBytes(UTF_8), null, Origin.computed()).stream()
                        .map(UnreadableValuesTest::describe)
                        .collect(joining("; "));
    }

    private static String describe(Event event) {
        return event instanceof Change change
                ? change.operation()
                        + new RowWriter(TABLE.rowType(), List.of(0, 1))
                                .toText(change.row())
                                .replace("\"", "")
                : "reject";
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'op':'u','before':%s,'after':%s}",
                "{'type':'UPDATE','database':'d','table':'m','isDdl':false,'old':[%s],'data':[%s]}",
                "{'type':'update','database':'d','table':'m','ts':1,'old':%s,'data':%s}",
                "{'op_type':'U','table':'d.m','before':%s,'after':%s}"
            })
    void aRowIsInTheTableWhileTheColumnsInUseCanBeRead(String update) {
        String good = "{'id':1,'v':5,'spare':'北'}";
        String other = "{'id':1,'v':6,'spare':null}";
        String bad = "{'id':1,'v':'x','spare':'北'}";

        for (boolean byKey : List.of(true, false)) {
            assertThat(read(byKey, update.formatted(good, other))).isEqualTo("u{id:1,v:6}");
            assertThat(read(byKey, update.formatted(other, good))).isEqualTo("u{id:1,v:5}");
            assertThat(read(byKey, update.formatted(good, bad))).isEqualTo("reject; d{id:1,v:5}");
            assertThat(read(byKey, update.formatted(good, "{'id':2,'v':'x'}")))
                    .isEqualTo("reject; d{id:1,v:5}");
        }
        assertThat(read(false, update.formatted(bad, bad))).isEqualTo("reject");
        assertThat(read(false, update.formatted(bad, good))).isEqualTo("c{id:1,v:5}");
    }

    @Test
    void aBareRowTakesOutTheOneThatItReplacesIfItsKeyTellsWhich() {
        assertThat(read(true, "{'id':1,'v':'x'}")).isEqualTo("reject; d{id:1,v:null}");
        assertThat(read(true, "{'id':'x','v':1}")).isEqualTo("reject");
        assertThat(read(false, "{'id':1,'v':'x'}")).isEqualTo("reject");
    }
}
