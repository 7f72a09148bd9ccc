package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.cli.local.LocalScript;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.script.Secrets;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import java.io.IOException;
import java.util.Map;

/** How a capture job refuses, and what it advises. */
final class Refusals {
    private static final String STOPPED = "' has stopped: ";

    private Refusals() {}

    /** What the checks at the start refuse, or the empty text. No job runs. */
    static String atStart(CaptureJob capture) throws IOException {
        try {
            LocalScript.plan(capture.save(), Map.of(), null, new Secrets())
                    .plan()
                    .preflight(warning -> {});
            return "";
        } catch (NonRecoverableException e) {
            return e.getMessage();
        }
    }

    /** Waits for a running job to stop a table, and gives the cause. */
    static String of(Cli job) {
        job.until(() -> assertThat(job.err()).contains(STOPPED));
        return job.err()
                .lines()
                .filter(line -> line.contains(STOPPED))
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    /** The statements that a refusal says to run. */
    static String remedy(String refusal) {
        assertThat(refusal).containsPattern("[Rr]un [A-Z]{3}");
        return refusal.replaceFirst("(?s).*?[Rr]un ([A-Z]{3}.*;).*", "$1");
    }
}
