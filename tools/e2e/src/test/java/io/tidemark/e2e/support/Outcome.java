package io.tidemark.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import java.util.ArrayList;
import java.util.List;

/** What a command printed, and its exit status. */
public record Outcome(int status, String out, String err) {
    /** The lines of standard output, of a command that must have succeeded. */
    public List<String> lines() {
        assertThat(status).as(err).isZero();
        return out.lines().toList();
    }

    /**
     * What {@code verify --output jsonl} has listed: each fault's fields, with no double quotes.
     */
    public List<String> faults() throws MalformedException {
        assertThat(status).as(err).isEqualTo(out.isEmpty() ? 0 : 1);
        List<String> faults = new ArrayList<>();
        for (String line : out.lines().toList()) {
            faults.add(
                    Json.parse(line.getBytes(UTF_8))
                            .valueStream()
                            .map(JsonNode::asText)
                            .filter(field -> !field.isEmpty())
                            .collect(joining(" "))
                            .replace("\"", ""));
        }
        return faults;
    }

    /** Asserts a status and one error line, with no stack trace, and returns that line. */
    public String error(int expectedStatus) {
        assertThat(status).as(err).isEqualTo(expectedStatus);
        assertThat(err).doesNotContain("\tat ", "Exception");
        List<String> errors = err.lines().filter(line -> line.startsWith("error: ")).toList();
        assertThat(errors).as(err).hasSize(1);
        return errors.get(0);
    }
}
