package io.tidemark.common.flink;

import java.time.Duration;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** The side outputs of a job, which carry its rejects and are nearly always empty. */
public final class SideOutputs {
    private static final Duration FLUSH_PERIOD = Duration.ofSeconds(1);

    private SideOutputs() {}

    /**
     * Each has a thread that would wake ten times a second. Their readers act at a checkpoint,
     * whose barrier flushes them anyway.
     */
    public static void flushRarely(StreamGraph graph) {
        graph.getStreamNodes().stream()
                .flatMap(node -> node.getOutEdges().stream())
                .filter(edge -> edge.getOutputTag() != null)
                .forEach(edge -> edge.setBufferTimeout(FLUSH_PERIOD.toMillis()));
    }
}
