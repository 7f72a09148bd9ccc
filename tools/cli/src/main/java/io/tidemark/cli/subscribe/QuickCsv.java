package io.tidemark.cli.subscribe;

import static io.tidemark.cli.topics.CompactJson.NONE;
import static io.tidemark.cli.topics.CompactJson.byteAt;
import static io.tidemark.cli.topics.CompactJson.skip;
import static io.tidemark.cli.topics.CompactJson.skipValue;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.cli.output.Csv;
import io.tidemark.common.format.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * Copies the usual message straight into CSV: one of our jobs', whose rows have the header's
 * columns in order, and no value that needs care. {@link RowLines} writes all others.
 */
final class QuickCsv {
    private static final byte[] BEFORE = bytes("{\"before\":");
    private static final byte[] AFTER = bytes(",\"after\":");
    private static final byte[] NULL = bytes("null");
    private static final byte[] OP = bytes(",\"op\":\"");
    private static final byte[] TIME = bytes("\",\"ts_ms\":");
    private static final byte[] SOURCE = bytes(",\"source\":");

    /** What stands before each column's value. */
    private final List<byte[]> openings = new ArrayList<>();

    QuickCsv(Collection<String> columns) {
        for (String column : columns) {
            openings.add(
                    bytes(
                            (openings.isEmpty() ? "{" : ",")
                                    + new String(
                                            Json.toBytes(json -> json.writeString(column)), UTF_8)
                                    + ":"));
        }
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    /** False, with nothing written, for any other message. */
    boolean write(byte[] message, LineBuffer out) {
        int start = out.length();
        int before = skip(message, 0, BEFORE);
        boolean hasBefore = byteAt(message, before) == '{';
        int after = skip(message, skipValue(message, before), AFTER);
        boolean hasAfter = byteAt(message, after) == '{';
        int beforeEnd =
                hasBefore
                        ? copyRow(message, before, out.add('-').add(hasAfter ? 'U' : 'D'))
                        : skip(message, before, NULL);
        int afterEnd =
                hasAfter
                        ? copyRow(message, after, out.add('+').add(hasBefore ? 'U' : 'I'))
                        : skip(message, after, NULL);
        int op = skip(message, afterEnd, OP);
        String fitting = hasBefore ? (hasAfter ? "u" : "d") : (hasAfter ? "cr" : "");
        int source = skip(message, skipValue(message, skip(message, op + 1, TIME)), SOURCE);
        if (beforeEnd != NONE
                && fitting.indexOf(byteAt(message, op)) >= 0
                && skip(message, skipValue(message, source), '}') == message.length) {
            return true;
        }
        out.cutTo(start);
        return false;
    }

    private int copyRow(byte[] message, int start, LineBuffer out) {
        int at = openings.isEmpty() ? NONE : start;
        for (byte[] opening : openings) {
            int value = skip(message, at, opening);
            at = skipValue(message, value);
            if (at == NONE || !copyValue(message, value, at, out.add(','))) {
                return NONE;
            }
        }
        out.add('\n');
        return skip(message, at, '}');
    }

    private static boolean copyValue(byte[] message, int start, int end, LineBuffer out) {
        switch (message[start]) {
            case '{', '[' -> {
                return false;
            }
            case 'n' -> {}
            case '"' -> {
                if (!isPlainText(message, start + 1, end - 1)) {
                    return false;
                }
                out.add(message, start + 1, end - 1);
            }
            default -> out.add(message, start, end);
        }
        return true;
    }

    private static boolean isPlainText(byte[] message, int start, int end) {
        for (int at = start; at < end; at++) {
            if (message[at] == ',' || message[at] == '\\') {
                return false;
            }
        }
        return start < end && !Csv.startsFormula(message[start]);
    }
}
