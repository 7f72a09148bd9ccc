package io.tidemark.common.format.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.change.TruncateEvent;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.format.message.MessageReader.Envelope;
import java.nio.charset.Charset;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnvelopesTest {
    private static final TableShape TABLE =
            new TableShape(
                    "m",
                    (RowType)
                            LogicalTypeParser.parse(
                                    "ROW<id INT NOT NULL, v STRING, b BYTES>",
                                    EnvelopesTest.class.getClassLoader()),
                    List.of(0));

    private static List<Event> events(boolean byKey, @Nullable String onlyTable, byte[] message) {
        return new MessageReader(new MessageReader.Format(TABLE, Envelope.AUTO, byKey, onlyTable))
                .read(message, null, new Origin(0, "f", 1, 0, 9));
    }

    private static byte[] json(String message) {
        return message.replace('\'', '"').getBytes(UTF_8);
    }

    private static String read(boolean byKey, byte[] message) {
        return events(byKey, null, message).stream()
                .map(EnvelopesTest::describe)
                .collect(joining("; "));
    }

    private static String describe(Event event) {
        return event instanceof Change change
                ? change.operation() + cells(change.before()) + cells(change.after())
                : "reject: " + ((Reject) event).detail();
    }

    private static String cells(@Nullable RowData row) {
        return row == null
                ? ""
                : new RowWriter(TABLE.rowType()).cells(row).toString().replace(", null]", "]");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    {'id':9,'database':'d','table':'m','type':'INSERT','data':[{'id':'1','v':'a'},{'id':'2','v':null}]} | c[1, a]; c[2, null]
                    {'isDdl':false,'es':1,'type':'UPDATE','data':[{'id':'1','v':'a'},{'id':'2','v':'b'}],'old':[{'v':null},{'id':'3'}]} | u[1, null][1, a]; u[3, b][2, b]
                    {'isDdl':false,'es':1,'type':'DELETE','data':[{'id':'1','v':'a','b':'\\u0000ÿ'}]} | d[1, a, AP8=]
                    {'ISDDL':false,'ES':1,'TYPE':'update','DATA':[{'ID':'1','V':'a'}],'Old':[{'v':'z'}]} | u[1, z][1, a]
                    {'id':9,'isDdl':true,'es':1,'type':'ALTER','data':null,'sql':'ALTER TABLE m ADD x INT'} | ""
                    {'database':'d','table':'m','type':'insert','ts':1,'data':{'id':1,'v':'a'}} | c[1, a]
                    {'database':'d','table':'m','type':'update','data':{'id':1,'v':'a'},'old':{'v':null}} | u[1, null][1, a]
                    {'database':'d','table':'m','type':'delete','data':{'id':1,'v':'a'}} | d[1, a]
                    {'database':'d','table':'m','type':'bootstrap-start','data':{}} | ""
                    {'database':'d','table':'m','type':'bootstrap-insert','data':{'id':1,'v':'a'}} | r[1, a]
                    {'database':'d','type':'database-create','sql':'CREATE DATABASE d'} | ""
                    {'table':'S.M','op_type':'I','after':{'ID':1,'V':'a'}} | c[1, a]
                    {'table':'S.M','op_type':'U','before':{'ID':1,'V':'a','B':'AA=='},'after':{'ID':1,'V':null}} | u[1, a, AA==][1, null, AA==]
                    {'table':'S.M','op_type':'D','before':{'ID':1,'V':'a','B':null}} | d[1, a]
                    {'Op':'U','Before':{'id':1,'v':'long'},'AFTER':{'id':1,'v':'__debezium_unavailable_value'}} | u[1, long][1, long]
                    {'op':'c','after':{'id':1,'v':'a','other':'__debezium_unavailable_value'}} | c[1, a]
                    {'op':'c','after':{'id':1,'v':'a'},'source':{'snapshot':'true'}} | r[1, a]
                    {'op':'m','source':{},'message':{'prefix':'p'}} | ""
                    {'schema':null,'payload':null} | ""
                    {'id':1,'v':'a','type':'insert','data':{'x':1}} | c[1, a]
                    """)
    void eachEnvelopeIsRecognisedAndGivesWholeImages(String message, String expected) {
        assertThat(read(false, json(message))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    {'isDdl':true,'es':1,'type':'TRUNCATE','sql':'ALTER TABLE m TRUNCATE PARTITION p'} | a part of the table was truncated
                    {'isDdl':true,'es':1,'type':'ERASE','data':null} | was dropped
                    {'id':9,'database':'d','table':'m','data':[{'id':'1'}]} | 'type' is not
                    {'isDdl':false,'es':1,'type':'UPDATE','data':[{'id':'1'},{'id':'2'}],'old':[{'id':'3'}]} | one entry for each row
                    {'database':'d','table':'m','type':'table-drop'} | was dropped
                    {'database':'d','table':'m','type':'insert','data':null} | 'data' is not a row
                    {'table':'S.M','op_type':'U','before':{'ID':1},'after':{'ID':1,'V':'a'}} | lacks column 'b'
                    {'id':1,'v':'a','v':'b'} | Duplicate field 'v'
                    {'Id':1,'ID':2} | may be the field 'Id' or 'ID'
                    {'op':'c','OP':'d','after':{'id':1}} | 'op' is there twice
                    """)
    void whatCannotBeAppliedIsRejectedWithItsCause(String message, String cause) {
        assertThat(read(true, json(message))).startsWith("reject: ").contains(cause);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    {'op':'t','source':{'name':'a','db':'d','schema':'s','table':'m','ts_ms':1748764800000}} | a/d.s.m
                    {'source':{'db':'d','table':'m','ts_ms':1748764800000},'ddl':'/* x */ TRUNCATE m','tableChanges':[]} | /d.m
                    {'source':{'db':'d','table':null,'ts_ms':1748764800000},'ddl':'truncate table `e`.`m`;','tableChanges':[]} | /e.m
                    {'source':{'db':'d','ts_ms':1748764800000},'ddl':'TRUNCATE m /* x */','tableChanges':[]} | /d.m
                    {'isDdl':true,'es':1748764800000,'database':'d','table':'m','type':'TRUNCATE','sql':'TRUNCATE TABLE m'} | /d.m
                    {'database':'d','table':'m','type':'table-truncate','ts':1748764800000} | /d.m
                    {'table':'S.m','op_type':'T','op_ts':'2025-06-01 08:00:00.000000'} | /.S.m
                    """)
    void aTruncateNamesItsTableAndNeedsAKey(String message, String shard) {
        assertThat(events(true, "m", json(message)))
                .singleElement()
                .isInstanceOfSatisfying(
                        TruncateEvent.class,
                        truncate -> {
                            assertThat(truncate.origin().shard()).hasToString(shard);
                            assertThat(truncate.origin().commitMs()).isEqualTo(1748764800000L);
                        });
        assertThat(events(true, "other", json(message))).isEmpty();
        assertThat(read(false, json(message))).contains("was truncated", "PRIMARY KEY");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    {'op':'u','before':null,'after':{'id':1,'v':'__debezium_unavailable_value'}} | v
                    {'op':'u','before':{'id':1,'v':''},'after':{'id':1,'v':'__debezium_unavailable_value'}} | v
                    {'op':'u','after':{'id':1,'v':['__debezium_unavailable_value']}} | v
                    {'op':'u','after':{'id':1,'b':'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='}} | b
                    {'id':1,'v':'__debezium_unavailable_value'} | v
                    """)
    void aValueThatNoImageHasIsLeftToTheKeyIndexOrRejected(String message, String column) {
        Change change = (Change) events(true, null, json(message)).get(0);

        assertThat(change.unchanged()).containsExactly(column);
        assertThat(cells(change.after())).isEqualTo("[1, null]");
        assertThat(read(false, json(message)))
                .startsWith("reject: column '" + column + "' holds")
                .contains("REPLICA IDENTITY FULL");
    }

    @Test
    void aDeleteNeedsOnlyItsKeyWhereChangesAreMatchedByKey() {
        for (String delete :
                List.of(
                        "{'table':'S.M','op_type':'D','before':{'ID':1}}",
                        "{'id':1,'__deleted':'true'}")) {
            assertThat(read(true, json(delete))).isEqualTo("d[1, null]");
            assertThat(read(false, json(delete))).startsWith("reject: ");
        }
    }

    @Test
    void aBadRowOfACanalMessageIsRejectedAlone() {
        List<Event> events =
                events(
                        true,
                        null,
                        json(
                                "{'table':'m','type':'INSERT','data':[{'id':'1'},{'id':'x'},{'id':'3'}]}"));

        assertThat(events)
                .map(EnvelopesTest::describe)
                .containsExactly(
                        "c[1, null]",
                        "reject: row 2: column 'id': \"x\" is not a valid INT",
                        "c[3, null]");
        assertThat(((Reject) events.get(1)).record())
                .isEqualTo("{\"table\":\"m\",\"type\":\"INSERT\",\"data\":[{\"id\":\"x\"}]}");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    {'op':'c','after':{'id':1},'ts_ms':'3000','source':{'name':'n','db':'d','schema':'s','table':'m','ts_ms':2000}} | s.m | n/d.s.m | 3000
                    {'database':'d','table':'m','type':'INSERT','es':2000,'ts':3000,'data':[{'id':'1'}]} | d.m | /d.m | 3000
                    {'database':'d','table':'m','type':'insert','ts':2,'server_id':7,'data':{'id':1}} | d.m | /d.m | 9
                    {'table':'d.s.m','op_type':'I','op_ts':'1970-01-01 00:00:02.000000','after':{'id':1}} | d.s.m | /d.s.m | 9
                    """)
    void eachEnvelopeNamesItsTableAndItsTimes(
            String message, String qualified, String shard, long processMs) {
        Origin origin = ((Change) events(true, "m", json(message)).get(0)).origin();

        assertThat(origin.shard()).hasToString(shard);
        assertThat(origin.commitMs()).isEqualTo(2000);
        assertThat(origin.processMs()).isEqualTo(processMs);
        assertThat(events(true, qualified, json(message))).hasSize(1);
        assertThat(events(true, "other", json(message))).isEmpty();
    }

    @Test
    void maxwellsTimeMayBeInMillisecondsToo() {
        byte[] message =
                json(
                        "{'database':'d','table':'m','type':'insert','ts':1748764800123,'data':{'id':1}}");

        assertThat(((Change) events(true, null, message).get(0)).origin().commitMs())
                .isEqualTo(1748764800123L);
    }

    @Test
    void aCanalUpdatesOldRowIsTheNewOneWithThePreviousValuesPutBack() {
        byte[] update =
                json(
                        "{'database':'d','table':'m','type':'UPDATE','data':[{'id':'1','v':'b'},{'id':'3','v':'x'}],'old':[{'v':'a'},{'id':'2'}]}");

        assertThat(read(false, update)).isEqualTo("u[1, a][1, b]; u[2, x][3, x]");
        assertThat(read(true, update)).isEqualTo("u[1, null][1, b]; u[2, x][3, x]");
    }

    @Test
    void otherEncodingsAreRejectedByName() {
        String row = "{\"id\":1,\"v\":\"é\"}";
        for (String charset : List.of("UTF-16", "UTF-16LE", "UTF-32", "ISO-8859-1")) {
            assertThat(read(true, row.getBytes(Charset.forName(charset))))
                    .as(charset)
                    .startsWith("reject: not UTF-8");
        }
        byte[] overlongSlash = row.replace("é", "\u00c0\u00af").getBytes(ISO_8859_1);
        assertThat(read(true, overlongSlash)).startsWith("reject: not UTF-8 at byte 14");
        assertThat(read(true, json("\ufeff" + row))).isEqualTo("c[1, é]");
        assertThat(read(true, json("\ufeff")))
                .as("a blank first line of an appended file")
                .isEmpty();
    }

    @Test
    void aMessagePastALimitIsRejected() {
        IntFunction<String> nested =
                depth ->
                        read(
                                true,
                                json(
                                        "{'id':1,'x':"
                                                + "[".repeat(depth - 1)
                                                + "]".repeat(depth - 1)
                                                + "}"));
        IntFunction<String> sized =
                bytes -> read(true, json("{'id':1,'x':'" + "x".repeat(bytes - 15) + "'}"));

        assertThat(nested.apply(200)).isEqualTo("c[1, null]");
        assertThat(nested.apply(201)).contains("past a limit", "nesting depth");
        assertThat(sized.apply(16 << 20)).isEqualTo("c[1, null]");
        assertThat(sized.apply((16 << 20) + 1)).contains("longer than 16 MiB");
        assertThat(read(true, json("{'id':1,'x':[" + "0,".repeat(2_000_000) + "0]}")))
                .contains("past a limit");
        assertThat(read(true, json("{'id':'" + "1".repeat(5_000_000) + "'}")))
                .contains("is not a valid INT");
    }
}
