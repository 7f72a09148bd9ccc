package io.tidemark.common.changelog.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.files.LineFileSink;
import io.tidemark.common.format.message.MessageReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.connector.file.src.util.RecordAndPosition;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChangeFileFormatTest {
    private static final ChangeFileFormat LINES =
            new ChangeFileFormat(
                    new MessageReader.Format(
                            new TableShape(
                                    "m",
                                    RowType.of(
                                            new LogicalType[] {new IntType()}, new String[] {"id"}),
                                    List.of(0)),
                            MessageReader.Envelope.AUTO,
                            true,
                            null),
                    null);

    @TempDir Path folder;

    /** An event, and the position that a checkpoint right after it would store. */
    private record Read(String event, CheckpointedPosition position) {}

    private List<Read> read(@Nullable CheckpointedPosition from) throws IOException {
        FileSourceSplit file =
                new FileSourceSplit(
                        "1",
                        LineFileSink.absolute(folder.resolve("m").toString()),
                        0,
                        0,
                        0,
                        0,
                        new String[0],
                        from);
        List<Read> all = new ArrayList<>();
        try (BulkFormat.Reader<Event> reader =
                from == null
                        ? LINES.createReader(new Configuration(), file)
                        : LINES.restoreReader(new Configuration(), file)) {
            for (var batch = reader.readBatch(); batch != null; batch = reader.readBatch()) {
                for (RecordAndPosition<Event> next = batch.next();
                        next != null;
                        next = batch.next()) {
                    String event =
                            next.getRecord() instanceof Change change
                                    ? change.row().getInt(0) + " at " + change.origin().position()
                                    : "reject at " + ((Reject) next.getRecord()).position();
                    all.add(
                            new Read(
                                    event,
                                    new CheckpointedPosition(
                                            next.getOffset(), next.getRecordSkipCount())));
                }
            }
        }
        return all;
    }

    @Test
    void aRestoreGoesOnAfterAnyEventAlsoWithinALine() throws IOException {
        List<String> lines = new ArrayList<>();
        for (int first = 0; first < 2_800; first += 700) {
            lines.add(
                    IntStream.range(first, first + 700)
                            .mapToObj(id -> "{\"id\":" + id + "}")
                            .collect(
                                    joining(
                                            ",",
                                            "{\"table\":\"m\",\"type\":\"INSERT\",\"data\":[",
                                            "]}\n")));
        }
        Files.write(folder.resolve("m"), lines);
        List<String> expected =
                IntStream.range(0, 2_800)
                        .mapToObj(id -> id + " at m:" + (id / 700 * 2 + 1))
                        .toList();

        List<Read> rest = read(null);
        int done = 0;
        for (int step : List.of(1, 698, 1, 1, 800, 599, 700)) {
            done += step;
            rest = read(rest.get(step - 1).position());
            assertThat(rest).map(Read::event).isEqualTo(expected.subList(done, 2_800));
        }
        assertThat(read(new CheckpointedPosition(CheckpointedPosition.NO_OFFSET, 1_500)))
                .map(Read::event)
                .isEqualTo(expected.subList(1_500, 2_800));
    }

    @Test
    void marksLineEndsBlankLinesAndAnOverlongLineDisturbNoOtherLine() throws IOException {
        Files.writeString(
                folder.resolve("m"),
                "\ufeff{'id':1}\r\n\r\n \t\n{'id':2}\r\ufeff{'ID':'3'}\n".replace('\'', '"')
                        + "x".repeat(17 << 20)
                        + "\r\n{\"id\":4}");

        assertThat(read(null))
                .map(Read::event)
                .containsExactly("1 at m:1", "2 at m:4", "3 at m:5", "reject at m:6", "4 at m:7");
    }

    @Test
    void noMoreOfALineIsKeptThanTheLimit() throws IOException {
        try (ByteLines lines =
                new ByteLines(
                        new java.io.ByteArrayInputStream(
                                ("x".repeat(200_000) + "\nab").getBytes(UTF_8)),
                        3)) {
            assertThat(lines.next()).asString(UTF_8).isEqualTo("xxx");
            assertThat(lines.next()).asString(UTF_8).isEqualTo("ab");
            assertThat(lines.next()).isNull();
        }
    }
}
