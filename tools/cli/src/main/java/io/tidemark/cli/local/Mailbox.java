package io.tidemark.cli.local;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.cli.status.JobReport;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.state.Mending;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The files in a job's folder through which its run and the other commands talk. Only the run's
 * user can open that folder, which a port could not promise.
 */
record Mailbox(Path folder) {
    private static final StoredFormat FORMAT = new StoredFormat("run message", 1);
    static final String STATUS = "status.json";
    private static final String REQUEST = "repair.json";
    private static final String ANSWER = "repair-answer.json";

    /** By the records' components alone. */
    private static final JsonMapper JSON =
            JsonMapper.builder()
                    .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
                    .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                    .build();

    /** The run writes it again every second. */
    record Status(long timeMs, JobReport job) {}

    record Request(String id, Mending mending) {}

    record Answer(String id, @Nullable String refusal) {}

    void post(Status status) {
        write(STATUS, status);
    }

    void post(Request request) {
        write(REQUEST, request);
    }

    void post(Answer answer) {
        write(ANSWER, answer);
    }

    Optional<Status> status() {
        return read(STATUS, Status.class);
    }

    Optional<Answer> answer() {
        return read(ANSWER, Answer.class);
    }

    Optional<Request> takeRequest() {
        Optional<Request> request = read(REQUEST, Request.class);
        return request.filter(found -> dropRequest());
    }

    /** Whether there was one. */
    boolean dropRequest() {
        return folder.resolve(REQUEST).toFile().delete();
    }

    private void write(String name, Record message) {
        ObjectNode json = JSON.createObjectNode().put("version", FORMAT.version());
        json.setAll(JSON.<ObjectNode>valueToTree(message));
        try {
            Path draft = Files.writeString(folder.resolve(name + ".new"), json.toString());
            Files.move(draft, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new NonRecoverableException(
                    "cannot write to %s: %s. Check its owner, and the disk."
                            .formatted(folder, Causes.describe(e)));
        }
    }

    /** A power cut may leave a file empty, since none is synced. That counts as no file. */
    private <T> Optional<T> read(String name, Class<T> type) {
        Path file = folder.resolve(name);
        if (Files.notExists(file)) {
            return Optional.empty();
        }
        try {
            JsonNode json = JSON.readTree(Files.readAllBytes(file));
            FORMAT.check(json.path("version").asLong(FORMAT.version()));
            return json.has("version")
                    ? Optional.of(JSON.treeToValue(json, type))
                    : Optional.empty();
        } catch (NoSuchFileException | JacksonException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new NonRecoverableException(
                    "cannot read %s. Run the command as the user who runs the job."
                            .formatted(file));
        }
    }
}
