package io.tidemark.common.changelog.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.files.LineFileSink;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.format.message.MessageReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("StringConcatToTextBlock") // Each line end and blank is a part of the case.
class CsvRecordsTest {
    private static final List<String> CLEAN =
            List.of(
                    "{'meter_id':1,'city':'Köln','kwh':1.50}",
                    "{'meter_id':2,'city':null,'kwh':1234.00}");

    @TempDir Path folder;

    private String columns = "meter_id INT NOT NULL, city STRING, kwh DECIMAL(9, 2)";
    private @Nullable Boolean escapes;

    private FileRecords open(String name, byte[] content) throws IOException {
        TableShape table = new TableShape("t", rowType(), List.of(0));
        return new ChangeFileFormat(
                        new MessageReader.Format(table, MessageReader.Envelope.AUTO, true, null),
                        escapes)
                .open(LineFileSink.absolute(Files.write(folder.resolve(name), content).toString()));
    }

    private RowType rowType() {
        return (RowType)
                LogicalTypeParser.parse("ROW<" + columns + ">", getClass().getClassLoader());
    }

    private List<String> rest(FileRecords records) throws IOException {
        RowWriter rows =
                new RowWriter(
                        rowType(), IntStream.range(0, rowType().getFieldCount()).boxed().toList());
        List<String> read = new ArrayList<>();
        try (records) {
            for (List<Event> events = records.next(); events != null; events = records.next()) {
                for (Event event : events) {
                    if (event instanceof Change change) {
                        read.add(
                                (change.after() == null ? "-" : "")
                                        + new String(rows.toBytes(change.row()), UTF_8)
                                                .replace('"', '\''));
                    } else if (event instanceof Reject reject) {
                        read.add(
                                reject.position()
                                        + ": "
                                        + reject.detail()
                                        + " <"
                                        + reject.record()
                                        + ">");
                    }
                }
            }
        }
        return read;
    }

    private List<String> read(String name, String text) throws IOException {
        return rest(open(name, text.getBytes(UTF_8)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "meter_id,city,kwh\n1,Köln,1.5\n2,,1234\n",
                "\uFEFF\"meter_id\",\"city\",\"kwh\"\r\n\"1\",\"Köln\",\"1.5\"\r\n\"2\",,\"1234\"",
                "meter_id,city,kwh\r1,Köln,1.5\r2,\\N,1234\r",
                "sep=;\nMeter ID;CITY;kWh\n1;Köln;1,5\n2;;1.234\n",
                "kwh\tnote\tcity\tmeter_id\n1.5\tx\tKöln\t1\n1234\t\t\t2\n",
                "meter_id;city;kwh\n1;Köln;1,5\n2;;1\u00a0234,00\n",
                "meter_id,city,kwh\n1,Köln,1.5\n2,,\"1,234.00\"\n",
                "meter_id|city|kwh\n1|Köln|1.5\n2||1.234E3\n",
                "meter_id, city, kwh\n1, \"Köln\", 1.5\n2, , 1234\n",
                "\"Smart\" meters by city,,\n"
                        + "city,Köln\n\n"
                        + ",,\n"
                        + "meter_id,city,kwh\n\n"
                        + "1,Köln,1.5\n"
                        + ",,\n"
                        + "  \n"
                        + "2,,1234\n\n",
                "meter_id,city,kwh,\n1,Köln,1.5\n2,,1234,\n",
                "meter_id,city,kwh\n1,Köln,1.5,,\n\uFEFFmeter_id,city,kwh\n2,,1234\n"
            })
    void aFileAsPeopleSaveItGivesTheRowsOfACleanOne(String text) throws IOException {
        assertThat(read("a.csv", text)).isEqualTo(CLEAN);
    }

    @Test
    void onlyAnUnquotedEmptyFieldOfTextIsNull() throws IOException {
        assertThat(
                        read(
                                "a.csv",
                                "meter_id,city,kwh\n1,\"\",\"\"\n2,NA,NA\n3,\" a,\"\"\nb\",NULL\n"))
                .containsExactly(
                        "{'meter_id':1,'city':'','kwh':null}",
                        "{'meter_id':2,'city':'NA','kwh':null}",
                        "{'meter_id':3,'city':' a,\\'\\nb','kwh':null}");
    }

    @Test
    void bytesAndArraysAreReadAsDatabasesExportThem() throws IOException {
        columns = "id INT, b BYTES, a ARRAY<INT>";

        assertThat(read("a.csv", "id,b,a\n1,\\x01ff,\"[1,2]\"\n"))
                .containsExactly("{'id':1,'b':'Af8=','a':[1,2]}");
    }

    @Test
    void aSpreadsheetsNumberForADayIsNotTakenForAnotherDay() throws IOException {
        columns = "id INT, d DATE, ts TIMESTAMP(3)";

        assertThat(read("a.csv", "id,d,ts\n1,45809,\n2,,45809\n3,,45809.5\n"))
                .filteredOn(event -> event.startsWith("a.csv"))
                .hasSize(3)
                .allSatisfy(
                        reject -> assertThat(reject).contains("45809", "as a spreadsheet does"));
    }

    @Test
    void aBadRowIsRejectedWholeWithItsLineAndColumn() throws IOException {
        List<String> read =
                new ArrayList<>(
                        rest(
                                open(
                                        "a.csv",
                                        "Title\nmeter_id,city,kwh,note\n1,\"a\nb\",1,\n2,x,much,kept\n3,Köln,1,\n4,x\n5,x,1,5,y\n6,x,\"1,234\",\n7,x,1,\n"
                                                .getBytes(ISO_8859_1))));

        assertThat(read.removeIf(event -> event.startsWith("-"))).as("removals").isTrue();
        assertThat(read).hasSize(7).last().isEqualTo("{'meter_id':7,'city':'x','kwh':1.00}");
        assertThat(read.get(1))
                .startsWith("a.csv:5: column 'kwh': \"much\"")
                .endsWith("<2,x,much,kept>");
        assertThat(read.get(2)).startsWith("a.csv:6: column 'city': not UTF-8");
        assertThat(read.get(3)).startsWith("a.csv:7: it has 2 fields, but the header has 4");
        assertThat(read.get(4)).startsWith("a.csv:8: it has 5 fields");
        assertThat(read.get(5)).startsWith("a.csv:9: column 'kwh': \"1,234\"");
    }

    @Test
    void aFileWhoseRecordsCannotBeToldIsRefused() {
        assertThatThrownBy(() -> read("a.csv", "1,x,2\n"))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContainingAll("a.csv", "meter_id, city, kwh", "header");
        assertThatThrownBy(() -> read("a.csv", "\nmeter_id;city;kw\n"))
                .hasMessageContainingAll("a.csv:2", "no column 'kwh'", "It has 'kw'");
        assertThatThrownBy(() -> read("a.csv", "meter_id,City,CITY,kwh\n"))
                .hasMessageContainingAll("a.csv:1", "field 2 or 3");
        assertThatThrownBy(() -> open("a.csv", "meter_id,city,kwh\n".getBytes(UTF_16)))
                .hasMessageContaining("not UTF-8");
        assertThatThrownBy(() -> read("a.csv", "meter_id,city,kwh\n1,x,1\n2,\"x,1\n3,\"y\",1\n"))
                .hasMessageContainingAll("a.csv:3", "quote");
        assertThatThrownBy(
                        () ->
                                read(
                                        "a.csv",
                                        "meter_id,city,kwh\n2,\"x,1\n" + "3,y,1\n".repeat(3 << 20)))
                .hasMessageContainingAll("a.csv:2", "16 MiB");
    }

    @Test
    void aBackslashInTsvIsAnEscapeOnlyIfTheScriptSaysSo() throws IOException {
        String text = "meter_id\tcity\tkwh\n1\tC:\\temp\t\\N\n";

        assertThatThrownBy(() -> read("a.tsv", text))
                .hasMessageContainingAll("a.tsv:2", "'city'", "'backslash-escapes'");
        escapes = false;
        assertThat(read("a.tsv", text))
                .containsExactly("{'meter_id':1,'city':'C:\\\\temp','kwh':null}");
        escapes = true;
        assertThat(read("a.tsv", text + "2\t\"q\" \\\\N\t1\n3\t\\N\t1\n4\t\t1\n"))
                .containsExactly(
                        "{'meter_id':1,'city':'C:\\temp','kwh':null}",
                        "{'meter_id':2,'city':'\\'q\\' \\\\N','kwh':1.00}",
                        "{'meter_id':3,'city':null,'kwh':1.00}",
                        "{'meter_id':4,'city':'','kwh':1.00}");
    }

    @Test
    void theSignsOfOurOwnCsvAreFollowed() throws IOException {
        assertThat(read("a.csv", "op,meter_id,city,kwh\n+I,1,x,1\n-U,1,x,1\n+U,1,y,1\n-D,1,y,1\n"))
                .map(row -> row.substring(0, 1))
                .containsExactly("{", "-", "{", "-");
    }

    @Test
    void skippedRecordsKeepTheLinesOfTheRest() throws IOException {
        FileRecords records =
                open("a.csv", "meter_id,city,kwh\n1,\"a\nb\",1\n\n2,x,bad\n".getBytes(UTF_8));

        assertThat(List.of(records.skip(), records.skip())).containsOnly(true);
        assertThat(rest(records)).hasSize(2).first().asString().startsWith("a.csv:5:");
    }

    @Test
    void aFileWithoutRowsGivesNone() throws IOException {
        assertThat(read("a.csv", "")).isEmpty();
        assertThat(read("a.csv", "meter_id,city,kwh")).isEmpty();
    }
}
