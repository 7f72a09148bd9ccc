package io.tidemark.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** What a command printed, and its exit status. */
public record Outcome(int status, String out, String err) {
    /** The lines of standard output, of a command that must have succeeded. */
    public List<String> lines() {
        assertThat(status).as(err).isZero();
        return out.lines().toList();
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
