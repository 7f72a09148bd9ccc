package io.tidemark.common.rejects;

import io.tidemark.common.change.Reject;
import io.tidemark.common.runtime.JobWarnings;
import java.util.HashSet;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.api.common.JobID;

/** Warns of the first reject of each table and cause, as it happens. */
public final class FirstRejects {
    private static final int MOST_CAUSES = 20;
    private static final int MAX_DETAIL = 400;

    private final JobID job;
    private final Set<String> causes = new HashSet<>();
    private String lastDetail = "";
    private String lastTable = "";

    public FirstRejects(JobID job) {
        this.job = job;
    }

    public void note(Reject reject) {
        if (causes.size() >= MOST_CAUSES
                || (reject.detail().equals(lastDetail) && reject.table().equals(lastTable))) {
            return;
        }
        lastDetail = reject.detail();
        lastTable = reject.table();
        String cause = RejectCause.of(reject.detail());
        if (causes.add(reject.table() + "\0" + cause)) {
            String detail =
                    StringUtils.abbreviate(reject.detail().replaceAll("\\s+", " "), MAX_DETAIL);
            JobWarnings.raise(job, warning(reject, detail), warning(reject, cause));
        }
    }

    private String warning(Reject reject, String why) {
        return "a record of table '%s' is rejected as %s%s%s: %s. %s"
                .formatted(
                        reject.table(),
                        reject.reason().text(),
                        reject.stream() == null ? "" : " by stream '" + reject.stream() + "'",
                        reject.position() == null ? "" : ", at " + reject.position(),
                        StringUtils.removeEnd(why, "."),
                        causes.size() < MOST_CAUSES
                                ? "'tidemark rejects' lists any more like it."
                                : "Only 'tidemark rejects' lists any further rejects.");
    }
}
