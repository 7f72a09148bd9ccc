package io.tidemark.common.launch;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.tidemark.common.connector.Endpoint;
import io.tidemark.common.plan.ScriptPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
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

    /** The folder of its rejects, if they go to one. */
    public static final String REJECTS = "tidemark.rejects.path";

    /** What it reads and what it writes, each a JSON list of objects with a kind and a name. */
    public static final String READS = "tidemark.reads";

    public static final String WRITES = "tidemark.writes";

    private JobLabels() {}

    /** The value of {@link #READS} or {@link #WRITES}. */
    public static ArrayNode listOf(List<Endpoint> endpoints, Endpoint.Access access) {
        ArrayNode list = JsonNodeFactory.instance.arrayNode();
        endpoints.stream()
                .filter(endpoint -> endpoint.access() == access)
                .map(
                        endpoint ->
                                list.objectNode()
                                        .put(
                                                "kind",
                                                endpoint.kind().name().toLowerCase(Locale.ROOT))
                                        .put("name", endpoint.name()))
                .distinct()
                .forEach(list::add);
        return list;
    }

    static Map<String, String> of(
            String name,
            ScriptPlan plan,
            Configuration job,
            @Nullable Submission submission,
            List<String> warnings) {
        Map<String, String> labels =
                new HashMap<>(
                        job.getOptional(PipelineOptions.GLOBAL_JOB_PARAMETERS).orElse(Map.of()));
        labels.put(NAME, name);
        labels.put(READS, listOf(plan.endpoints(), Endpoint.Access.READ).toString());
        labels.put(WRITES, listOf(plan.endpoints(), Endpoint.Access.WRITE).toString());
        plan.rejectsFolder().ifPresent(folder -> labels.put(REJECTS, folder));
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
