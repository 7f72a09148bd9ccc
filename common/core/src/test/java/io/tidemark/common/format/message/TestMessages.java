package io.tidemark.common.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.format.message.MessageReader.Envelope;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.jspecify.annotations.Nullable;

/** Reads messages of a table whose first column is its key, and describes the outcome in a line. */
final class TestMessages {
    private final TableShape table;
    private final MessageReader reader;

    TestMessages(String columns) {
        this(columns, null);
    }

    TestMessages(String columns, @Nullable String onlyTable) {
        RowType row =
                (RowType)
                        LogicalTypeParser.parse(
                                "ROW<" + columns + ">", getClass().getClassLoader());
        table = new TableShape("m", row, List.of(0));
        reader = new MessageReader(new MessageReader.Format(table, Envelope.AUTO, true, onlyTable));
    }

    /** Single quotes stand for double ones, and backticks for single ones. */
    String read(String message) {
        return read(message, null);
    }

    /** A null message is a tombstone. */
    String read(@Nullable String message, @Nullable String key) {
        byte[] keyBytes = key == null ? null : json(key);
        Origin origin = new Origin(0, "f", 3, 0, 0);
        try {
            return (message == null
                            ? reader.readTombstone(keyBytes, origin)
                            : reader.read(json(message), keyBytes, origin))
                    .stream().map(this::describe).collect(joining("; "));
        } catch (NonRecoverableException stop) {
            return "stop: " + stop.getMessage();
        }
    }

    private static byte[] json(String text) {
        return text.replace('\'', '"').replace('`', '\'').getBytes(UTF_8);
    }

    private String describe(Event event) {
        return event instanceof Change change
                ? change.operation() + new RowWriter(table.rowType()).cells(change.row())
                : "reject: " + ((Reject) event).detail();
    }
}
