package io.tidemark.common.launch;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * What a job tells our commands about itself, as Flink's global job parameters. Anyone who can
 * reach the cluster can read them. A later release reads those of a running job, so the keys stay.
 */
public final class JobLabels {
    public static final String NAME = "tidemark.name";

    /** Where savepoints go. Flink's REST API knows only the cluster's own setting. */
    public static final String SAVEPOINTS = "tidemark.savepoints";

    /** The {@link Submission}, if there was one. */
    public static final String SUBMISSION = "tidemark.submission";

    /** What the start warned of, one on each line. */
    public static final String WARNINGS = "tidemark.warnings";

    private JobLabels() {}

    static Map<String, String> of(
            String name,
            Configuration job,
            @Nullable Submission submission,
            List<String> warnings) {
        Map<String, String> labels =
                new HashMap<>(
                        job.getOptional(PipelineOptions.GLOBAL_JOB_PARAMETERS).orElse(Map.of()));
        labels.put(NAME, name);
        job.getOptional(CheckpointingOptions.SAVEPOINT_DIRECTORY)
                .or(
                        () ->
                                job.getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
                                        .map(checkpoints -> new Path(checkpoints).getParent())
                                        .map(parent -> new Path(parent, "savepoints").toString()))
                .ifPresent(folder -> labels.put(SAVEPOINTS, folder));
        if (submission != null) {
            labels.put(SUBMISSION, submission.toJson());
            labels.put(WARNINGS, String.join("\n", warnings));
        }
        return labels;
    }
}
