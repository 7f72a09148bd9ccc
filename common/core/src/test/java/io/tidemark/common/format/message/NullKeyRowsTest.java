package io.tidemark.common.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.RowWriter;
import java.util.List;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;

class NullKeyRowsTest {
    private static final RowType ROW =
            RowType.of(
                    new LogicalType[] {new IntType(false), new IntType(false), new IntType()},
                    new String[] {"site", "hour", "n"});

    private final MessageReader reader =
            new MessageReader(
                    new MessageReader.Format(
                            new TableShape("t", ROW, List.of(0, 1)),
                            MessageReader.Envelope.AUTO,
                            true,
                            null));

    private static byte[] json(String text) {
        return text.replace('\'', '"').getBytes(UTF_8);
    }

    private static String shown(List<Event> events) {
        assertThat(events).singleElement().isInstanceOf(Change.class);
        Change change = (Change) events.get(0);
        return change.operation()
                + " "
                + new String(new RowWriter(ROW).toBytes(change.row()), UTF_8).replace("\"", "");
    }

    private String read(String fields) {
        return shown(
                reader.read(
                        json("{" + fields + ",'source':{'connector':'tidemark'}}"),
                        null,
                        Origin.computed()));
    }

    @Test
    void ourOwnRowWithANullKeyIsInsertedUpdatedAndDeleted() {
        String row = "{'site':null,'hour':1,'n':2}";

        assertThat(read("'op':'c','after':" + row)).isEqualTo("c {site:null,hour:1,n:2}");
        assertThat(read("'op':'u','before':null,'after':" + row))
                .isEqualTo("u {site:null,hour:1,n:2}");
        assertThat(read("'op':'d','before':" + row)).isEqualTo("d {site:null,hour:1,n:2}");
    }

    @Test
    void theTombstoneThatCompactionLeavesDeletesIt() {
        assertThat(shown(reader.readTombstone(json("{'site':null,'hour':1}"), Origin.computed())))
                .isEqualTo("d {site:null,hour:1,n:null}");
    }
}
