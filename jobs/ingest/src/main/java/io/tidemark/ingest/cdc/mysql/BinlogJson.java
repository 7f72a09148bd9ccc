package io.tidemark.ingest.cdc.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonBinary;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonFormatter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.Locale;

/**
 * Writes the binary log's JSON as a query would give it. The log's client has other spellings of
 * numbers, times and bytes, so a row would differ between the snapshot and the log.
 */
final class BinlogJson implements JsonFormatter {
    /** MySQL writes a double without an exponent up to this many places from its point. */
    private static final int PLAIN_PLACES = 15;

    private static final Base64.Encoder BASE64 = Base64.getMimeEncoder(76, "\n".getBytes(US_ASCII));

    private final StringBuilder text = new StringBuilder();

    private BinlogJson() {}

    static String of(byte[] stored) {
        // What the older rows hold in a column that was added as NOT NULL.
        if (stored.length == 0) {
            return "null";
        }
        BinlogJson json = new BinlogJson();
        try {
            new JsonBinary(stored) {
                /** The client misreads a negative time. */
                @Override
                protected void parseTime(JsonFormatter unused) throws IOException {
                    json.time(readInt64());
                }
            }.parse(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return json.text.toString();
    }

    @Override
    public void beginObject(int size) {
        text.append('{');
    }

    @Override
    public void beginArray(int size) {
        text.append('[');
    }

    @Override
    public void endObject() {
        text.append('}');
    }

    @Override
    public void endArray() {
        text.append(']');
    }

    @Override
    public void nextEntry() {
        text.append(", ");
    }

    @Override
    public void name(String name) {
        value(name);
        text.append(": ");
    }

    @Override
    public void value(String value) {
        text.append('"');
        for (int i = 0; i < value.length(); i++) {
            char letter = value.charAt(i);
            int escape = "\"\\\b\f\n\r\t".indexOf(letter);
            if (escape >= 0) {
                text.append('\\').append("\"\\bfnrt".charAt(escape));
            } else if (letter < ' ') {
                append("\\u%04x", (int) letter);
            } else {
                text.append(letter);
            }
        }
        text.append('"');
    }

    @Override
    public void value(int value) {
        text.append(value);
    }

    @Override
    public void value(long value) {
        text.append(value);
    }

    @Override
    public void value(double value) {
        if (value == 0) {
            text.append(value);
            return;
        }
        // Java 17's own digits are not always the fewest.
        BigDecimal number = new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros();
        int exponent = number.precision() - number.scale() - 1;
        if (exponent >= -PLAIN_PLACES && (exponent < PLAIN_PLACES || number.scale() > 0)) {
            value(number.setScale(Math.max(1, number.scale())));
        } else {
            value(number.scaleByPowerOfTen(-exponent));
            text.append('e').append(exponent);
        }
    }

    @Override
    public void value(BigInteger value) {
        text.append(value);
    }

    @Override
    public void value(BigDecimal value) {
        text.append(value.toPlainString());
    }

    @Override
    public void value(boolean value) {
        text.append(value);
    }

    @Override
    public void valueNull() {
        text.append("null");
    }

    @Override
    public void valueYear(int year) {
        text.append(year);
    }

    @Override
    public void valueDate(int year, int month, int day) {
        append("\"%04d-%02d-%02d\"", year, month, day);
    }

    @Override
    public void valueDatetime(
            int year, int month, int day, int hour, int minute, int second, int micros) {
        append(
                "\"%04d-%02d-%02d %02d:%02d:%02d.%06d\"",
                year, month, day, hour, minute, second, micros);
    }

    /** From the lowest bit: 24 of microseconds, 6 of seconds, 6 of minutes, and the hours. */
    private void time(long packed) {
        long bits = Math.abs(packed);
        append(
                "\"%s%02d:%02d:%02d.%06d\"",
                packed < 0 ? "-" : "",
                bits >> 36,
                (bits >> 30) & 63,
                (bits >> 24) & 63,
                bits & 0xffffff);
    }

    @Override
    public void valueTime(int hour, int minute, int second, int micros) {
        throw new UnsupportedOperationException("Times are read by parseTime.");
    }

    @Override
    public void valueTimestamp(long seconds, int micros) {
        throw new UnsupportedOperationException("MySQL stores a timestamp in JSON as a datetime.");
    }

    @Override
    public void valueOpaque(ColumnType type, byte[] value) {
        value("base64:type" + type.getCode() + ":" + BASE64.encodeToString(value));
    }

    @SuppressWarnings("AnnotateFormatMethod") // That annotation is no dependency of ours.
    private void append(String format, Object... values) {
        text.append(String.format(Locale.ROOT, format, values));
    }
}
