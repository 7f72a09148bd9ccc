package io.tidemark.common.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Steps through the bytes of one JSON text. It reads only plain values itself, and leaves escapes,
 * exponents and every doubt to {@link Json#parse}. So both give the same nodes.
 */
public final class JsonCursor {
    private static final byte[] NULL = "null".getBytes(UTF_8);
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);

    /** So many digits always fit a long. */
    private static final int MAX_DIGITS = 18;

    /** What Java decodes faulty UTF-8 to. */
    private static final char REPLACEMENT = 0xfffd;

    private final byte[] text;
    private int at;

    public JsonCursor(byte[] text) {
        this.text = text;
    }

    int position() {
        return at;
    }

    byte[] bytesSince(int position) {
        return Arrays.copyOfRange(text, position, at);
    }

    /** Passes exactly these bytes, if they come next. */
    boolean take(byte[] spelling) {
        int end = at + spelling.length;
        boolean found =
                end <= text.length && Arrays.equals(text, at, end, spelling, 0, spelling.length);
        at = found ? end : at;
        return found;
    }

    /** Passes a sign, if it comes next but for white space. */
    boolean take(char sign) {
        boolean found = !isAtEnd() && text[at] == sign;
        at += found ? 1 : 0;
        return found;
    }

    /** Passes white space. */
    public boolean isAtEnd() {
        for (; at < text.length; at++) {
            byte b = text[at];
            if (b > ' ' || (b != ' ' && b != '\n' && b != '\r' && b != '\t')) {
                return false;
            }
        }
        return true;
    }

    /** Null if no string, number or literal comes next. */
    @Nullable JsonNode scalar() throws MalformedException {
        if (take('"')) {
            return restOfString();
        }
        int start = at;
        JsonNode plain = at < text.length && text[at] > '9' ? literal() : plainNumber();
        if (plain != null && !isInWord()) {
            return plain;
        }
        while (isInWord()) {
            at++;
        }
        return parsedSince(start);
    }

    private boolean isInWord() {
        return at < text.length && text[at] > ' ' && text[at] != ',' && text[at] != '}';
    }

    private @Nullable JsonNode parsedSince(int start) throws MalformedException {
        JsonNode node = Json.parse(bytesSince(start));
        return node.isValueNode() ? node : null;
    }

    private @Nullable JsonNode restOfString() throws MalformedException {
        int start = at;
        boolean plain = true;
        int end = start;
        for (; end < text.length && text[end] != '"'; end++) {
            if (text[end] == '\\') {
                plain = false;
                end++;
            } else if ((text[end] & 0xff) < ' ') {
                return null;
            }
        }
        if (end >= text.length) {
            return null;
        }
        at = end + 1;
        String value = plain ? new String(text, start, end - start, UTF_8) : null;
        return value != null && value.indexOf(REPLACEMENT) < 0
                ? TextNode.valueOf(value)
                : parsedSince(start - 1);
    }

    private @Nullable JsonNode literal() {
        if (take(NULL)) {
            return NullNode.getInstance();
        } else if (take(TRUE)) {
            return BooleanNode.TRUE;
        }
        return take(FALSE) ? BooleanNode.FALSE : null;
    }

    private @Nullable JsonNode plainNumber() {
        int sign = at < text.length && text[at] == '-' ? -1 : 1;
        at += sign < 0 ? 1 : 0;
        int start = at;
        long number = digitsAfter(0);
        int whole = at - start;
        if (whole == 0 || whole > MAX_DIGITS || (whole > 1 && text[start] == '0')) {
            return null;
        }
        if (at == text.length || text[at] != '.') {
            number *= sign;
            return number == (int) number
                    ? IntNode.valueOf((int) number)
                    : LongNode.valueOf(number);
        }
        int fractionStart = ++at;
        number = digitsAfter(number);
        int scale = at - fractionStart;
        return scale == 0 || whole + scale > MAX_DIGITS
                ? null
                : DecimalNode.valueOf(BigDecimal.valueOf(sign * number, scale));
    }

    private long digitsAfter(long leading) {
        long number = leading;
        int end = at;
        for (; end < text.length && text[end] >= '0' && text[end] <= '9'; end++) {
            number = number * 10 + text[end] - '0';
        }
        at = end;
        return number;
    }
}
