package io.tidemark.common.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.format.PlainRowWriter;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a message that {@link MessageWriter} has written for the same columns, by comparing its
 * bytes with what must stand between the values. It returns exactly the change that {@link
 * DebeziumMessageReader} would, or null. Not thread-safe.
 *
 * <p>Each row crosses a topic twice on its way through the four jobs, and a JSON parser takes
 * several times as long.
 */
final class OwnMessageReader {
    private static final byte[] BEFORE = bytesOf("{\"before\":");
    private static final byte[] AFTER = bytesOf(",\"after\":");
    private static final byte[] OPERATION = bytesOf(",\"op\":\"");
    private static final byte[] PROCESS_TIME = bytesOf("\",\"ts_ms\":");
    private static final byte[] NULL = bytesOf("null");

    /** Up to the year 2286. */
    private static final int MOST_TIME_DIGITS = 13;

    private static final Pattern TAIL =
            Pattern.compile(
                    "(?s)(,\"source\":\\{\"connector\":\"tidemark\",\"format\":1,\"table\":\"[^\"\\\\]*\",\"ts_ms\":)\\d+((?:,\"shard\":\\{[^{}]*\\})?\\}\\})");

    /** What stands before and behind the commit time in the messages of one shard. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Tail(byte[] start, byte[] end, SourceShard shard) {}

    private final PlainRowWriter rows;

    /** For each column: a brace or a comma, and its name. */
    private final byte[][] names;

    private final boolean[] quoted;
    private @Nullable Tail tail;
    private byte[] text = {};
    private int at;
    private boolean failed;
    private @Nullable BinaryRowData before;
    private @Nullable BinaryRowData after;
    private int operation;
    private long processMs;

    OwnMessageReader(RowType type) {
        rows = new PlainRowWriter(type);
        names = new byte[type.getFieldCount()][];
        quoted = new boolean[names.length];
        for (int column = 0; column < names.length; column++) {
            names[column] =
                    bytesOf(
                            (column == 0 ? "{" : ",")
                                    + TextNode.valueOf(type.getFieldNames().get(column))
                                    + ":");
            quoted[column] =
                    type.getTypeAt(column)
                            .isAnyOf(
                                    LogicalTypeFamily.CHARACTER_STRING, LogicalTypeFamily.DATETIME);
        }
    }

    private static byte[] bytesOf(String text) {
        return text.getBytes(UTF_8);
    }

    /**
     * Takes a message that another reader has accepted as this change, so that it can read the next
     * ones from the same source.
     */
    void learn(byte[] message, Change change) {
        if (readUpToSource(message)) {
            Matcher parts = TAIL.matcher(new String(message, at, message.length - at, UTF_8));
            tail =
                    parts.matches()
                            ? new Tail(
                                    bytesOf(parts.group(1)),
                                    bytesOf(parts.group(2)),
                                    change.origin().shard())
                            : null;
        }
    }

    @Nullable Change read(byte[] message, Origin read) {
        if (tail == null || !readUpToSource(message)) {
            return null;
        }
        expect(tail.start);
        long commitMs = time();
        expect(tail.end);
        if (failed || at != text.length) {
            return null;
        }
        Change change =
                new Change(
                        before,
                        after,
                        operation == 'r',
                        read.stamped(commitMs, processMs, tail.shard, null),
                        Clocks.NONE);
        return (before != null || after != null) && change.operation().charAt(0) == operation
                ? change
                : null;
    }

    private boolean readUpToSource(byte[] message) {
        text = message;
        at = 0;
        failed = false;
        expect(BEFORE);
        before = row();
        expect(AFTER);
        after = row();
        expect(OPERATION);
        operation = peek();
        at++;
        expect(PROCESS_TIME);
        processMs = time();
        return !failed;
    }

    private @Nullable BinaryRowData row() {
        if (failed || skips(NULL)) {
            return null;
        }
        rows.begin();
        for (int column = 0; column < names.length && !failed; column++) {
            failed =
                    !skips(names[column])
                            || !(skips(NULL)
                                    ? rows.writeNull(column)
                                    : quoted[column] ? string(column) : literal(column));
        }
        failed |= peek() != '}';
        at++;
        return failed ? null : rows.end();
    }

    private boolean string(int column) {
        if (peek() != '"') {
            return false;
        }
        int from = ++at;
        int signs = 0;
        for (; at < text.length && text[at] != '"'; at++) {
            if (text[at] == '\\' || (text[at] & 0xff) < ' ') {
                return false;
            }
            signs |= text[at];
        }
        return at < text.length
                && (signs >= 0 || isUtf8(from, at))
                && rows.write(column, text, from, at++);
    }

    private boolean isUtf8(int from, int to) {
        byte[] again = bytesOf(new String(text, from, to - from, UTF_8));
        return Arrays.equals(again, 0, again.length, text, from, to);
    }

    private boolean literal(int column) {
        int from = at;
        while (at < text.length && text[at] != ',' && text[at] != '}') {
            at++;
        }
        return rows.write(column, text, from, at);
    }

    private long time() {
        int from = at;
        long epochMs = 0;
        for (; peek() >= '0' && peek() <= '9'; at++) {
            epochMs = epochMs * 10 + (text[at] - '0');
        }
        failed |=
                at == from || at - from > MOST_TIME_DIGITS || (text[from] == '0' && at - from > 1);
        return epochMs;
    }

    private int peek() {
        return at < text.length ? text[at] : -1;
    }

    private void expect(byte[] wanted) {
        failed |= !skips(wanted);
    }

    private boolean skips(byte[] wanted) {
        boolean found =
                peek() == wanted[0]
                        && at + wanted.length <= text.length
                        && Arrays.equals(text, at, at + wanted.length, wanted, 0, wanted.length);
        at += found ? wanted.length : 0;
        return found;
    }
}
