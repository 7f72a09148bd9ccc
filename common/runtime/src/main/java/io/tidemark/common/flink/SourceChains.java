package io.tidemark.common.flink;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.runtime.partitioner.ForwardPartitioner;

/** Keeps the operators that work hand in hand with a source's reader in that reader's task. */
public final class SourceChains {
    /** An operator that must be chained to its source, unless a shuffle lies between them. */
    public interface Member {}

    private SourceChains() {}

    /** If operator chaining is turned off, it stays off for all other operators. */
    public static StreamGraph keep(StreamGraph graph) {
        if (graph.isChainingEnabled()) {
            return graph;
        }
        Set<StreamNode> chained = new HashSet<>();
        for (StreamNode node : graph.getStreamNodes()) {
            if (node.getOperatorFactory() instanceof SimpleOperatorFactory<?> factory
                    && factory.getOperator() instanceof Member) {
                chained.addAll(pathFromSource(node, graph));
            }
        }
        graph.getJobConfiguration().set(PipelineOptions.OPERATOR_CHAINING, true);
        for (StreamNode node : graph.getStreamNodes()) {
            StreamOperatorFactory<?> factory = node.getOperatorFactory();
            if (factory != null && !chained.contains(node)) {
                factory.setChainingStrategy(ChainingStrategy.HEAD);
            }
        }
        return graph;
    }

    /** Without the source itself. Empty if the input is shuffled on the way. */
    private static List<StreamNode> pathFromSource(StreamNode last, StreamGraph graph) {
        List<StreamNode> path = new ArrayList<>();
        for (StreamNode node = last;
                !node.getInEdges().isEmpty();
                node = graph.getSourceVertex(node.getInEdges().get(0))) {
            if (node.getInEdges().size() > 1
                    || !(node.getInEdges().get(0).getPartitioner() instanceof ForwardPartitioner)) {
                return List.of();
            }
            path.add(node);
        }
        return path;
    }
}
