package io.tidemark.cli.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/**
 * Finds the end of a JSON value that has no white space, as our jobs write it. It allocates
 * nothing, and is several times as fast as starting a parser for each message. All else is left to
 * a parser.
 */
public final class CompactJson {
    /** Stands for any place once the text is not such JSON, so that steps need no check between. */
    public static final int NONE = -1;

    private static final int MAX_DEPTH = 32;
    private static final byte[] NULL = "null".getBytes(UTF_8);
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);

    private CompactJson() {}

    public static boolean isObject(byte[] text) {
        return byteAt(text, 0) == '{' && skipValue(text, 0) == text.length;
    }

    /** The place behind the value that starts here. */
    public static int skipValue(byte[] text, int at) {
        return skipValue(text, at, 0);
    }

    /** The place behind these very bytes. */
    public static int skip(byte[] text, int at, byte[] expected) {
        int end = at + expected.length;
        return at != NONE
                        && end <= text.length
                        && Arrays.equals(text, at, end, expected, 0, expected.length)
                ? end
                : NONE;
    }

    public static int skip(byte[] text, int at, char expected) {
        return byteAt(text, at) == expected ? at + 1 : NONE;
    }

    /** Zero where there is none. */
    public static int byteAt(byte[] text, int at) {
        return at >= 0 && at < text.length ? text[at] : 0;
    }

    private static int skipValue(byte[] text, int at, int depth) {
        return switch (byteAt(text, at)) {
            case '"' -> skipString(text, at);
            case '{' -> skipMembers(text, at + 1, '}', depth + 1);
            case '[' -> skipMembers(text, at + 1, ']', depth + 1);
            case 'n' -> skip(text, at, NULL);
            case 't' -> skip(text, at, TRUE);
            case 'f' -> skip(text, at, FALSE);
            default -> skipNumber(text, at);
        };
    }

    private static int skipMembers(byte[] text, int first, char closing, int depth) {
        if (byteAt(text, first) == closing) {
            return first + 1;
        }
        for (int at = first; depth <= MAX_DEPTH; at++) {
            at =
                    skipValue(
                            text,
                            closing == '}' ? skip(text, skipString(text, at), ':') : at,
                            depth);
            if (byteAt(text, at) != ',') {
                return skip(text, at, closing);
            }
        }
        return NONE;
    }

    private static int skipString(byte[] text, int start) {
        if (byteAt(text, start) != '"') {
            return NONE;
        }
        for (int at = start + 1; at < text.length; at++) {
            int next = text[at] & 0xff;
            if (next == '"') {
                return at + 1;
            } else if (next < ' '
                    || (next == '\\' && "\"\\/bfnrt".indexOf(byteAt(text, ++at)) < 0)) {
                return NONE;
            }
        }
        return NONE;
    }

    private static int skipNumber(byte[] text, int start) {
        int at = byteAt(text, start) == '-' ? start + 1 : start;
        at = byteAt(text, at) == '0' ? at + 1 : skipDigits(text, at);
        if (byteAt(text, at) == '.') {
            at = skipDigits(text, at + 1);
        }
        if (byteAt(text, at) == 'E' || byteAt(text, at) == 'e') {
            at =
                    skipDigits(
                            text,
                            byteAt(text, at + 1) == '-' || byteAt(text, at + 1) == '+'
                                    ? at + 2
                                    : at + 1);
        }
        return at;
    }

    private static int skipDigits(byte[] text, int start) {
        int at = start;
        while (at >= 0 && at < text.length && text[at] >= '0' && text[at] <= '9') {
            at++;
        }
        return at == start ? NONE : at;
    }
}
