package io.tidemark.common.format.message;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The habits of Debezium, Canal and Maxwell, beyond their envelopes. */
class OtherToolsTest {
    private final TestMessages messages = new TestMessages("id STRING NOT NULL, v STRING");

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    enum(`new`,`paid`)          | 2    | c[1, paid]
                    ENUM(`it``s`, `a,b`)        | 1    | c[1, it's]
                    enum(`it``s`,`a,b`)         | 2    | c[1, a,b]
                    enum(`2`,`1`)               | 1    | c[1, 2]
                    enum(`new`,`paid`)          | 0    | c[1, ]
                    enum(`new`,`paid`)          | paid | c[1, paid]
                    set(`a`,`b`,`c`)            | 5    | c[1, a,c]
                    set(`a`,`b`,`c`)            | 0    | c[1, ]
                    varchar(9)                  | 2    | c[1, 2]
                    enum(`new`,`paid`)          | 3    | reject: row 1: column 'v': 3 stands for no label
                    set(`a`,`b`)                | 4    | reject: row 1: column 'v': 4 stands for no label
                    enum                        | 2    | reject: row 1: column 'v': 2 stands for no label
                    """)
    void canalsEnumsAndSetsGiveTheirLabels(String mysqlType, String value, String expected) {
        assertThat(
                        messages.read(
                                "{'type':'INSERT','isDdl':false,'mysqlType':{'V':'%s'},'data':[{'id':'1','V':'%s'}]}"
                                        .formatted(mysqlType, value)))
                .startsWith(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'ts_ms':1748764800000}",
                "{'schema':{'name':'io.debezium.connector.common.Heartbeat'},'payload':{'ts_ms':1}}",
                "{'status':'BEGIN','id':'571:53195829','event_count':null,'data_collections':null,'ts_ms':1}",
                "{'status':'END','id':'571:53195832','event_count':2,'data_collections':[]}",
                "{'source':{'table':'m'},'ts_ms':1,'databaseName':'d','ddl':'ALTER TABLE m ADD x"
                        + " INT','tableChanges':[{'type':'ALTER'}]}",
                "{'source':{'snapshot':'true'},'databaseName':'d','ddl':'DROP TABLE IF EXISTS"
                        + " m','tableChanges':[{'type':'DROP'}]}",
                "{'id':0,'database':'','table':'','isDdl':false,'type':'TIDB_WATERMARK','es':1,'data':null}",
                "{'id':0,'isDdl':false,'type':'MHEARTBEAT','es':1,'data':null}",
                "{'id':0,'isDdl':false,'type':'XACOMMIT','es':1,'data':null}",
                "{'database':'maxwell','table':'heartbeats','type':'heartbeat','ts':1,'data':{}}"
            })
    void aControlMessageIsSkipped(String message) {
        assertThat(messages.read(message)).isEmpty();
    }

    @Test
    void aSchemaChangeThatRemovesRowsIsRejected() {
        assertThat(
                        messages.read(
                                "{'source':{'snapshot':'false'},'databaseName':'d','ddl':'DROP"
                                        + " TABLE m','tableChanges':[{'type':'DROP'}]}"))
                .contains("was dropped");
    }

    @Test
    void aRowThatLooksLikeAControlMessageIsRead() {
        assertThat(new TestMessages("ts_ms BIGINT").read("{'ts_ms':5}")).isEqualTo("c[5]");
        assertThat(messages.read("{'id':'1','status':'END'}")).isEqualTo("c[1, null]");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    '__op':'r'                       | r[1, a]
                    '__source_snapshot':'true'       | r[1, a]
                    '__op':'u','__deleted':'false'   | c[1, a]
                    '__op':'d'                       | d[1, a]
                    '__deleted':true                 | d[1, a]
                    """)
    void aFlattenedRowSaysWhatItIsInAddedFields(String added, String expected) {
        assertThat(messages.read("{'id':'1','v':'a'," + added + "}")).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'ID':'k1'}", "{'schema':{},'payload':{'id':'k1'}}", "'k1'", "k1"})
    void aTombstoneDeletesTheRowOfItsKey(String key) {
        assertThat(messages.read(null, key)).as("first after a restart").isEqualTo("d[k1, null]");
        messages.read("{'id':'k1'}", key);
        assertThat(messages.read(null, key)).isEqualTo("d[k1, null]");
    }

    @Test
    void aTombstoneBehindItsDeleteIsSkipped() {
        String delete = "{'op':'d','before':{'id':'1'}}";
        messages.read(delete, "{'id':'1'}");
        messages.read("{'op':'c','after':{'id':'2'}}", "{'id':'2'}");
        assertThat(messages.read(null, "{'id':'1'}")).isEmpty();

        messages.read(delete, "{'id':'1'}");
        messages.read("{'op':'c','after':{'id':'1'}}", "{'id':'1'}");
        assertThat(messages.read(null, "{'id':'1'}"))
                .as("compaction has taken the second delete")
                .isEqualTo("d[1, null]");
    }

    @Test
    void anotherTablesTombstoneDeletesNothing() {
        TestMessages onlyM = new TestMessages("id INT NOT NULL", "m");

        assertThat(onlyM.read(null, "{'id':1}")).isEmpty();
        assertThat(onlyM.read(null, "{'__table':'other','id':1}")).isEmpty();
        assertThat(onlyM.read(null, "{'__table':'m','id':1}")).isEqualTo("d[1]");
    }

    @Test
    void aTombstoneThatNamesNoRowIsRejectedAmongBareRows() {
        messages.read("{'op':'c','after':{'id':'1'}}");
        assertThat(messages.read(null, "{'other':1}")).isEmpty();

        messages.read("{'id':'1'}");
        assertThat(messages.read(null, "{'other':1}"))
                .startsWith("reject: a null value deletes the row of its Kafka key");
        assertThat(messages.read(null, null)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'schema':null,'payload':null}", "null"})
    void connectsSpellingOfATombstoneDeletesTheRowOfItsKey(String value) {
        assertThat(messages.read(value, "{'id':'1'}")).isEqualTo("d[1, null]");
    }
}
