package io.tidemark.cli.topics;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidemark.common.format.Json;
import java.io.IOException;
import java.util.Arrays;

/** JSON that is passed on as it was written, without building a tree. */
public final class RawJson {
    private RawJson() {}

    /** Whether the bytes are one object that any JSON parser takes. */
    public static boolean isObject(byte[] text) {

        try (JsonParser json = Json.tokens(text)) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                return false;
            }
            for (int depth = 1; depth > 0; ) {
                JsonToken token = json.nextToken();
                if (token == JsonToken.VALUE_NUMBER_FLOAT && json.isNaN()) {
                    return false;
                }
                depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
            }
            return json.nextToken() == null;
        } catch (IOException e) {
            return false;
        }
    }

    /** Returns the bytes of the parser's current value, and moves the parser to its end. */
    public static byte[] slice(JsonParser json, byte[] text) throws IOException {
        int start = (int) json.currentTokenLocation().getByteOffset();
        json.skipChildren().finishToken();
        return Arrays.copyOfRange(text, start, (int) json.currentLocation().getByteOffset());
    }
}
