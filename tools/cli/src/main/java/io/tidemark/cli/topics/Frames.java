package io.tidemark.cli.topics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.cli.topics.SubscriptionException.Code;
import io.tidemark.common.changelog.kafka.TableMeta;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The frames of the WebSocket protocol, which docs/serve.md describes. Each is one JSON object. */
public final class Frames {
    public static final String PATH = "/v1/subscribe";
    public static final int DEFAULT_PORT = 8420;

    /** The variable of the environment that holds the token, on both sides. */
    public static final String TOKEN_VARIABLE = "TIDEMARK_TOKEN";

    /** A server sends at least this often, so that silence means a lost connection. */
    public static final Duration HEARTBEAT = Duration.ofSeconds(5);

    private static final List<String> REQUEST_FIELDS =
            List.of("type", "topic", "group", "from", "position", "topicId", "untilEnd");
    private static final int MAX_NAME_LENGTH = 249;

    /** Without the limits of one message, which a frame wraps many of. */
    private static final JsonFactory FRAMES =
            JsonFactory.builder()
                    .streamReadConstraints(
                            StreamReadConstraints.builder()
                                    .maxStringLength(Integer.MAX_VALUE)
                                    .build())
                    .build();

    /** A frame from a server. Its {@code fields} are all but the messages. */
    public record Frame(JsonNode fields, List<MessageBatch.Message> messages) {
        public String type() {
            return fields.path("type").asText();
        }
    }

    private Frames() {}

    private static String frame(String type, Json.Content fields) {
        Json.Content frame =
                json -> {
                    json.writeStartObject();
                    json.writeStringField("type", type);
                    fields.writeTo(json);
                    json.writeEndObject();
                };
        return new String(Json.toBytes(frame), UTF_8);
    }

    /** {@code rebalance} or {@code end}. */
    public static String ofType(String type) {
        return frame(type, json -> {});
    }

    /** {@code ack} or {@code acked}. */
    public static String withPosition(String type, Map<Integer, Long> position) {
        return frame(type, json -> Positions.write("position", position, json));
    }

    public static String subscribe(SubscriptionRequest request) {
        return frame(
                "subscribe",
                json -> {
                    json.writeStringField("topic", request.topic());
                    json.writeStringField("group", request.group());
                    json.writeStringField("from", request.from().name().toLowerCase(Locale.ROOT));
                    Positions.write("position", request.position(), json);
                    json.writeStringField("topicId", request.topicId());
                    json.writeBooleanField("untilEnd", request.untilEnd());
                });
    }

    public static SubscriptionRequest parseSubscribe(JsonNode fields) throws MalformedException {
        for (Map.Entry<String, JsonNode> field : fields.properties()) {
            if (!REQUEST_FIELDS.contains(field.getKey())) {
                throw new MalformedException(
                        "unknown field '%s'. Use one of: %s"
                                .formatted(field.getKey(), String.join(", ", REQUEST_FIELDS)));
            }
        }
        String topic = name(fields, "topic");
        if (topic == null) {
            throw new MalformedException("'topic' is missing. Add its name");
        } else if (fields.hasNonNull("untilEnd") && !fields.get("untilEnd").isBoolean()) {
            throw new MalformedException("'untilEnd' must be true or false");
        }
        String group = name(fields, "group");
        if (group != null && group.contains("${")) {
            // Kafka's client would fill it in from the server's files or environment.
            throw new MalformedException("'group' may not hold '${'. Use another name");
        }
        SubscriptionRequest.From from =
                switch (requireNonNullElse(name(fields, "from"), "start")) {
                    case "start" -> SubscriptionRequest.From.START;
                    case "end" -> SubscriptionRequest.From.END;
                    case "none" -> SubscriptionRequest.From.NONE;
                    default -> throw new MalformedException("'from' must be start, end or none");
                };
        return new SubscriptionRequest(
                topic,
                group,
                from,
                fields.hasNonNull("position") ? Positions.parse(fields.get("position")) : Map.of(),
                name(fields, "topicId"),
                fields.path("untilEnd").asBoolean());
    }

    private static @Nullable String name(JsonNode fields, String field) throws MalformedException {
        JsonNode value = fields.path(field);
        if (fields.hasNonNull(field)
                && (!value.isTextual()
                        || value.asText().isBlank()
                        || value.asText().length() > MAX_NAME_LENGTH)) {
            throw new MalformedException(
                    "'" + field + "' must be a text of 1 to " + MAX_NAME_LENGTH + " characters");
        }
        return value.textValue();
    }

    public static String subscribed(TopicInfo topic, Map<Integer, Long> ends) {
        return frame(
                "subscribed",
                json -> {
                    writeTopic(topic, json);
                    Positions.write("end", ends, json);
                });
    }

    public static void writeTopic(TopicInfo topic, JsonGenerator json) throws IOException {
        json.writeStringField("topic", topic.name());
        json.writeStringField("topicId", topic.id());
        TableMeta.writeAll(topic.tables(), json);
    }

    public static TopicInfo parseTopic(JsonNode fields) {
        return new TopicInfo(
                fields.path("topic").asText(),
                fields.path("topicId").asText(),
                TableMeta.parseAll(fields));
    }

    public static String error(Code code, String message) {
        return frame(
                "error",
                json -> {
                    json.writeStringField("code", code.toString());
                    json.writeStringField("message", message);
                });
    }

    public static SubscriptionException parseError(JsonNode fields) {
        return new SubscriptionException(
                Stream.of(Code.values())
                        .filter(code -> code.toString().equals(fields.path("code").asText()))
                        .findFirst()
                        .orElse(Code.BAD_REQUEST),
                fields.path("message").asText());
    }

    public static String messages(MessageBatch batch) {
        return frame(
                "messages",
                json -> {
                    json.writeArrayFieldStart("messages");
                    for (MessageBatch.Message message : batch.messages()) {
                        writeMessage(message, json);
                    }
                    json.writeEndArray();
                    Positions.write("position", batch.position(), json);
                });
    }

    private static void writeMessage(MessageBatch.Message message, JsonGenerator json)
            throws IOException {
        json.writeStartObject();
        json.writeNumberField("partition", message.partition());
        json.writeNumberField("offset", message.offset());
        if (message.meta() != null) {
            json.writeObjectFieldStart("meta");
            message.meta().writeFields(json);
            json.writeEndObject();
        } else {
            writeObjectOrText("key", message.key(), json);
            writeObjectOrText("value", message.value(), json);
        }
        json.writeEndObject();
    }

    /** Only what is known to be one object may go into a frame unquoted. */
    private static void writeObjectOrText(String field, byte @Nullable [] bytes, JsonGenerator json)
            throws IOException {
        json.writeFieldName(field);
        if (bytes == null) {
            json.writeNull();
        } else if (RawJson.isObject(bytes)) {
            json.writeRawValue(new String(bytes, UTF_8));
        } else {
            json.writeString(new String(bytes, UTF_8));
        }
    }

    /** Keeps each message's bytes, so that its numbers are not reformatted. */
    public static Frame parse(byte[] text) throws IOException, MalformedException {
        ObjectNode fields = JsonNodeFactory.instance.objectNode();
        List<MessageBatch.Message> messages = new ArrayList<>();
        try (JsonParser json = FRAMES.createParser(text)) {
            json.nextToken();
            for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
                if (json.nextToken() == JsonToken.START_ARRAY && field.equals("messages")) {
                    while (json.nextToken() == JsonToken.START_OBJECT) {
                        messages.add(parseMessage(json, text));
                    }
                } else {
                    fields.set(field, Json.parse(RawJson.slice(json, text)));
                }
            }
        }
        return new Frame(fields, messages);
    }

    private static MessageBatch.Message parseMessage(JsonParser json, byte[] text)
            throws IOException, MalformedException {
        int partition = 0;
        long offset = 0;
        byte[] key = null;
        byte[] value = {};
        TableMeta meta = null;
        for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
            JsonToken token = json.nextToken();
            switch (field) {
                case "partition" -> partition = json.getIntValue();
                case "offset" -> offset = json.getLongValue();
                case "key" -> key = token == JsonToken.VALUE_NULL ? null : objectOrText(json, text);
                case "value" -> value = objectOrText(json, text);
                case "meta" -> meta = TableMeta.parse(Json.parse(RawJson.slice(json, text)));
                default -> json.skipChildren();
            }
        }
        return new MessageBatch.Message(partition, offset, key, value, meta);
    }

    private static byte[] objectOrText(JsonParser json, byte[] text) throws IOException {
        return json.currentToken() == JsonToken.VALUE_STRING
                ? json.getText().getBytes(UTF_8)
                : RawJson.slice(json, text);
    }
}
