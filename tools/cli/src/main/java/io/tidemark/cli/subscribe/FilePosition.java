package io.tidemark.cli.subscribe;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.cli.topics.Positions;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;

/**
 * What {@code FILE.position} holds: the file's first {@code length} bytes are the messages before
 * {@code position}.
 *
 * @param checksum the CRC-32 of the last 4 KiB of those bytes
 */
record FilePosition(
        String topic,
        String topicId,
        String output,
        long length,
        long checksum,
        Map<Integer, Long> position,
        List<String> header) {
    private static final StoredFormat FORMAT = new StoredFormat("position of a file", 1);

    static FilePosition read(Path file) throws IOException {
        try {
            JsonNode fields = Json.parse(Files.readAllBytes(file));
            FORMAT.check(fields.path("version").asLong());
            if (!fields.path("length").isIntegralNumber() || fields.path("length").asLong() < 0) {
                throw new MalformedException("it has no 'length'");
            }
            return new FilePosition(
                    fields.path("topic").asText(),
                    fields.path("topicId").asText(),
                    fields.path("output").asText(),
                    fields.path("length").asLong(),
                    fields.path("checksum").asLong(),
                    Positions.parse(fields.path("position")),
                    fields.path("header").valueStream().map(JsonNode::asText).toList());
        } catch (MalformedException e) {
            throw new NonRecoverableException(
                    "%s is damaged: %s. Restore it, or write to another file."
                            .formatted(file, e.detail()));
        }
    }

    /** Replaces the file in one step, which a power cut does not undo. */
    void write(Path file) throws IOException {
        byte[] text =
                Json.toBytes(
                        json -> {
                            json.writeStartObject();
                            json.writeNumberField("version", FORMAT.version());
                            json.writeStringField("topic", topic);
                            json.writeStringField("topicId", topicId);
                            json.writeStringField("output", output);
                            json.writeNumberField("length", length);
                            json.writeNumberField("checksum", checksum);
                            Positions.write("position", position, json);
                            json.writeFieldName("header");
                            json.writeArray(header.toArray(String[]::new), 0, header.size());
                            json.writeEndObject();
                        });
        Path next = file.resolveSibling(file.getFileName() + ".new");
        Files.write(
                next,
                text,
                StandardOpenOption.CREATE,
                StandardOpenOption.TRUNCATE_EXISTING,
                StandardOpenOption.WRITE,
                StandardOpenOption.SYNC);
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel folder =
                FileChannel.open(requireNonNull(file.toAbsolutePath().getParent()))) {
            folder.force(true);
        }
    }
}
