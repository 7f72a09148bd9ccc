package io.tidemark.common.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.format.message.MessageReader.Envelope;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageReaderTest {
    private static final Origin LINE = new Origin(0, "f", 3, 0, 0);
    private static final TableShape METERS =
            new TableShape(
                    "m",
                    (RowType)
                            LogicalTypeParser.parse(
                                    "ROW<id INT NOT NULL, v DOUBLE>",
                                    MessageReaderTest.class.getClassLoader()),
                    List.of(0));

    private static String read(
            TableShape table, boolean byKey, String message, @Nullable String key) {
        Event event =
                new MessageReader(new MessageReader.Format(table, Envelope.AUTO, byKey, null))
                                .read(
                                        message.replace('\'', '"').getBytes(UTF_8),
                                        key == null ? null : key.getBytes(UTF_8),
                                        LINE)
                                .stream()
                                .findFirst()
                                .orElse(null);
        if (event instanceof Change change) {
            RowWriter rows = new RowWriter(table.rowType());
            return (change.before() == null ? "" : rows.cells(change.before()))
                    + ">"
                    + (change.after() == null ? "" : rows.cells(change.after()));
        }
        return event instanceof Reject reject
                ? reject.position() + " " + reject.detail()
                : "nothing";
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    {'op':'c','after':{'id':1,'v':2.5,'other':[]}}                  | >[1, 2.5]
                    {'op':'u','before':null,'after':{'ID':'1','V':'2.5'}}           | [1, null]>[1, 2.5]
                    {'op':'d','before':{'id':1,'v':'spoilt'}}                       | [1, null]>
                    {'schema':{},'payload':{'op':'r','after':{'id':1}}}             | >[1, null]
                    {'id':1,'v':'NaN'}                                              | >[1, NaN]
                    "   "                                                           | nothing
                    {'op':'d','before':null,'after':null}                           | f:3 the delete names no row
                    {'op':'c','before':null}                                        | f:3 the message has no 'after'
                    {'v':1}                                                         | f:3 column 'id' is NULL or missing
                    {'x':1}                                                         | f:3 it has none of the columns id, v
                    [1]                                                             | f:3 a row must be a JSON object
                    {'id':1}{'id':2}                                                | f:3 not JSON
                    {'id':1,                                                        | f:3 not JSON
                    """)
    void readsOrRejects(String message, String expected) {
        assertThat(read(METERS, true, message, null)).startsWith(expected);
    }

    @Test
    void theKafkaKeyNamesTheRowOfADeleteWithoutAnImage() {
        assertThat(read(METERS, true, "{'op':'d','before':null}", "{\"id\":7}"))
                .isEqualTo("[7, null]>");
    }

    @Test
    void withoutMatchingByKeyAnUpdateNeedsItsOldImage() {
        assertThat(read(METERS, false, "{'op':'u','after':{'id':1}}", null))
                .contains("no 'before' image");
        assertThat(
                        read(
                                METERS,
                                false,
                                "{'op':'u','before':{'id':1,'v':1},'after':{'id':1,'v':2}}",
                                null))
                .isEqualTo("[1, 1.0]>[1, 2.0]");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    TIMESTAMP(3)     | 1000                         | 1970-01-01 00:00:01
                    TIMESTAMP(6)     | -1                           | 1969-12-31 23:59:59.999999
                    TIMESTAMP(9)     | 1                            | 1970-01-01 00:00:00.000000001
                    TIMESTAMP(3)     | '2024-02-29T10:00'           | 2024-02-29 10:00:00
                    TIMESTAMP(3)     | '2024-02-29 10:00:00.1239'   | 2024-02-29 10:00:00.123
                    TIMESTAMP(3)     | '2024-02-29'                 | 2024-02-29 00:00:00
                    TIMESTAMP_LTZ(3) | '2024-01-01T08:00:00+08:00'  | 2024-01-01 00:00:00Z
                    TIMESTAMP_LTZ(3) | '2024-01-01 08:00:00+0530'   | 2024-01-01 02:30:00Z
                    TIMESTAMP(3)     | '2023-02-29 10:00:00'        |
                    TIMESTAMP(3)     | '13/13/2024'                 |
                    TIMESTAMP(3)     | 1700000000000000             | 2023-11-14 22:13:20
                    TIMESTAMP(9)     | 17000000000000000000         |
                    TIMESTAMP(3)     | '20240229T100000,5z'         | 2024-02-29 10:00:00.5
                    TIMESTAMP(3)     | '2024-W09-4T10'              | 2024-02-29 10:00:00
                    TIMESTAMP(3)     | '2024-060 10:00 +01'         | 2024-02-29 09:00:00
                    TIMESTAMP(3)     | '2024-02-29 10:00:00 UTC'    | 2024-02-29 10:00:00
                    TIMESTAMP(3)     | '2024-02-29:10:00:00.000000' | 2024-02-29 10:00:00
                    TIMESTAMP(3)     | '1709200800000'              | 2024-02-29 10:00:00
                    TIMESTAMP(3)     | '20240229'                   | 2024-02-29 00:00:00
                    TIMESTAMP(3)     | '20240229100000'             |
                    TIMESTAMP(3)     | '2024-02-29 10:00:00 CST'    |
                    TIMESTAMP(3)     | 1e-999999999                 |
                    TIMESTAMP(3)     | '0000-00-00 00:00:00'        | null
                    DATE             | '0000-00-00'                 | null
                    DATE             | '2024-00-00'                 |
                    DATE             | '2024-02-29T00:00:00Z'       | 2024-02-29
                    DATE             | '2024-02-29T10:00:00'        |
                    DATE             | '19000'                      | 2022-01-08
                    STRING           | '0000-00-00'                 | 0000-00-00
                    STRING           | '\\ud83d\\ude00'             | 😀
                    STRING           | '\\ud83d!'                   |
                    DATE             | 19000                        | 2022-01-08
                    TIME(3)          | '10:00:01.5'                 | 10:00:01.5
                    INT              | 3.0                          | 3
                    INT              | 3.5                          |
                    INT              | 2147483648                   |
                    BIGINT           | 1e999999999                  |
                    DOUBLE           | 1e400                        |
                    DOUBLE           | '1,5'                        |
                    FLOAT            | 1e39                         |
                    DECIMAL(5, 2)    | '123.456'                    | 123.46
                    DECIMAL(5, 2)    | 1234.5                       |
                    BOOLEAN          | 'maybe'                      |
                    STRING           | 1.50                         | 1.50
                    BYTES            | 'AAE='                       | AAE=
                    ARRAY<INT>       | [1,null]                     | [1,null]
                    """)
    void aValueIsReadExactlyOrRejected(String type, String json, @Nullable String expected) {
        TableShape table =
                new TableShape(
                        "t",
                        (RowType)
                                LogicalTypeParser.parse(
                                        "ROW<x " + type + ">", getClass().getClassLoader()),
                        List.of());

        assertThat(read(table, false, "{'x':" + json + "}", null))
                .startsWith(expected == null ? "f:3 column 'x': " : ">[" + expected + "]");
    }

    @Test
    void aSchemaGivesTheUnitOfATimeAndTheScaleOfADecimal() {
        TableShape table =
                new TableShape(
                        "t",
                        (RowType)
                                LogicalTypeParser.parse(
                                        "ROW<ts TIMESTAMP(3), d DECIMAL(5, 2)>",
                                        getClass().getClassLoader()),
                        List.of());
        String schema =
                "{'fields':[{'field':'after','fields':[{'field':'ts','name':'io.debezium.time.MicroTimestamp'},{'field':'d','type':'bytes','parameters':{'scale':'2'}}]}]}";

        assertThat(
                        read(
                                table,
                                false,
                                "{'schema':"
                                        + schema
                                        + ",'payload':{'op':'c','after':{'ts':2000000,'d':'BNI='}}}",
                                null))
                .isEqualTo(">[1970-01-01 00:00:02, 12.34]");
    }
}
