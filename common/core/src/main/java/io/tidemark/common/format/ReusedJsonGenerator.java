package io.tidemark.common.format;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Writes one value after another with the same Jackson generator, which costs more to make than a
 * small message. Not thread-safe.
 */
public final class ReusedJsonGenerator {
    /** A buffer that has grown past this is not kept. */
    private static final int MOST_KEPT_BYTES = 64 << 10;

    private ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private @Nullable JsonGenerator idle;

    public byte[] toBytes(Json.Content content) {
        try {
            if (idle == null) {
                bytes = new ByteArrayOutputStream();
                idle = Json.generator(bytes).setRootValueSeparator(null);
            }
            JsonGenerator json = idle;
            // One that fails in mid-value is of no more use.
            idle = null;
            bytes.reset();
            content.writeTo(json);
            json.flush();
            idle = bytes.size() > MOST_KEPT_BYTES ? null : json;
            return bytes.toByteArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
