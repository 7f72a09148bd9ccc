package io.tidemark.common.rejects;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.tidemark.common.change.Reject;
import io.tidemark.common.error.NonRecoverableException;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;

/** Reads back what a {@link RejectWriter} has written for one job. */
public record RejectReader(String jobName) {
    /** A reject holds a whole message of up to 16 MiB, with its quotes escaped. */
    private static final JsonMapper JSON =
            new JsonMapper(
                    JsonFactory.builder()
                            .streamReadConstraints(
                                    StreamReadConstraints.builder()
                                            .maxStringLength(Integer.MAX_VALUE)
                                            .build())
                            .build());

    /** Empty for a blank line, and for another job's reject. {@code place} is for messages. */
    public Optional<Reject> read(byte[] line, String place) {
        try {
            JsonNode json = JSON.readTree(line);
            if (json.isMissingNode() || !json.required("job").asText().equals(jobName)) {
                return Optional.empty();
            }
            RejectWriter.FORMAT.check(json.path("version").asLong());
            return Optional.of(
                    new Reject(
                            Reject.Reason.valueOf(
                                    json.path("reason").asText().toUpperCase(Locale.ROOT)),
                            json.path("table").asText(),
                            json.path("stream").textValue(),
                            json.path("position").textValue(),
                            json.path("detail").asText(),
                            json.path("record").asText()));
        } catch (IOException | IllegalArgumentException e) {
            throw new NonRecoverableException(
                    place
                            + ": this is no reject, which is one JSON object on a line, in UTF-8."
                            + " Move it out of the rejects, or put back what the job wrote.");
        }
    }
}
