package io.tidemark.cli.subscribe;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.cli.topics.MessageBatch;
import io.tidemark.cli.topics.RawJson;
import io.tidemark.common.changelog.kafka.TableMeta;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.message.MessageReader;

/** Each message as it is, on a line. A {@code changelog} table can read such a file. */
final class JsonLines implements Lines {
    @Override
    public void write(MessageBatch.Message message, LineBuffer out) {
        TableMeta meta = message.meta();
        byte[] value = message.value();
        if (meta != null) {
            out.add(
                    object(
                            json -> {
                                json.writeStringField(MessageReader.META_FIELD, "meta");
                                meta.writeFields(json);
                            }));
        } else if (RawJson.isObject(value)) {
            for (int i = 0; i < value.length; i++) {
                // Valid JSON has raw line breaks only between tokens, where a space does too.
                if (value[i] == '\n' || value[i] == '\r') {
                    value[i] = ' ';
                }
            }
            out.add(value);
        } else {
            out.add(object(json -> json.writeStringField(TEXT_COLUMN, new String(value, UTF_8))));
        }
        out.add('\n');
    }

    private static byte[] object(Json.Content fields) {
        return Json.toBytes(
                json -> {
                    json.writeStartObject();
                    fields.writeTo(json);
                    json.writeEndObject();
                });
    }
}
