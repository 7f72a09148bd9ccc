package io.tidemark.common.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads one message after another with the same Jackson parser, which takes them for one stream of
 * objects. A parser for each message would add 7% to the time of reading it. Not thread-safe.
 */
public final class ReusedJsonParser {
    private static final JsonFactory FACTORY =
            JsonFactory.builder().disable(JsonFactory.Feature.CHARSET_DETECTION).build();

    private final Input input = new Input();
    private @Nullable JsonParser json;

    /** False unless the text is exactly one JSON object, of a shape that {@code object} takes. */
    public boolean read(byte[] text, FlatObject object) throws MalformedException {
        Json.checkEncoding(text);
        try {
            if (json == null) {
                json = FACTORY.createParser(input);
                input.totalBytes = 0;
            }
            input.set(text);
            if (object.read(json) && json.currentLocation().getByteOffset() == input.totalBytes) {
                return true;
            }
        } catch (IOException | NumberFormatException e) {
            // The caller parses it as a tree, which explains the error.
        }
        // The parser has stopped inside this message, and cannot go on with the next.
        IOUtils.closeQuietly(json);
        json = null;
        return false;
    }

    private static final class Input extends ByteArrayInputStream {
        long totalBytes;

        Input() {
            super(new byte[0]);
        }

        /** Leaves out trailing white space, since the parser stops at the closing brace. */
        void set(byte[] text) {
            buf = text;
            pos = 0;
            count = text.length;
            while (count > 0 && " \t\r\n".indexOf(text[count - 1]) >= 0) {
                count--;
            }
            totalBytes += count;
        }
    }
}
