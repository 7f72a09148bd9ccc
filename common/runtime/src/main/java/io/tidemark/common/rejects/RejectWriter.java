package io.tidemark.common.rejects;

import io.tidemark.common.change.Reject;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.format.Json;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Writes a reject as one line of JSON. */
public record RejectWriter(String jobName) implements Serializable {
    static final StoredFormat FORMAT = new StoredFormat("reject", 1);

    public byte[] toBytes(Reject reject) {
        return toBytes(reject, Integer.MAX_VALUE);
    }

    /** Cuts the record and the detail until the line fits. Null if even the other fields do not. */
    public byte @Nullable [] toBytesWithin(Reject reject, int maxBytes) {
        byte[] line = toBytes(reject);
        for (int chars = maxBytes; line.length > maxBytes; chars /= 2) {
            if (chars == 0) {
                return null;
            }
            line = toBytes(reject, chars / 2);
        }
        return line;
    }

    private byte[] toBytes(Reject reject, int maxChars) {
        return Json.toBytes(
                json -> {
                    json.writeStartObject();
                    json.writeNumberField("version", FORMAT.version());
                    json.writeStringField("job", jobName);
                    json.writeStringField("reason", reject.reason().text());
                    json.writeStringField("table", reject.table());
                    json.writeStringField("stream", reject.stream());
                    json.writeStringField("position", reject.position());
                    json.writeStringField("detail", start(reject.detail(), maxChars));
                    json.writeStringField("record", start(reject.record(), maxChars));
                    if (maxChars != Integer.MAX_VALUE) {
                        json.writeBooleanField("truncated", true);
                    }
                    json.writeEndObject();
                });
    }

    private static String start(String text, int maxChars) {
        if (text.length() <= maxChars) {
            return text;
        }
        boolean splitsPair = maxChars > 0 && Character.isHighSurrogate(text.charAt(maxChars - 1));
        return text.substring(0, splitsPair ? maxChars - 1 : maxChars);
    }
}
