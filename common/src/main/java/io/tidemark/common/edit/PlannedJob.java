package io.tidemark.common.edit;

import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import java.util.LinkedHashSet;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamNode;
import java.util.Set;
import io.tidemark.common.runtime.Definition;
import java.util.List;
import org.apache.flink.streaming.api.graph.StreamGraph;
import java.util.Map;
import java.util.LinkedHashMap;
import java.util.TreeMap;
import java.util.Optional;

/** The operators of a job that is about to start. */
record PlannedJob(StreamGraph graph) {
    /** In the order in which they were added, and by the ids under which Flink restores them. */
    Map<OperatorID, StreamNode> operators() {
        Map<OperatorID, StreamNode> operators = new LinkedHashMap<>();
        new TreeMap<>(new StreamGraphHasherV2().traverseStreamGraphAndGenerateHashes(graph))
                .forEach(
                        (node, hash) ->
                                operators.put(new OperatorID(hash), graph.getStreamNode(node)));
        return operators;
    }

    static Optional<Definition> definitionOf(StreamNode operator) {
        return operator.getOperatorFactory() instanceof SimpleOperatorFactory<?> factory
                        && factory.getOperator() instanceof Definition.Holder holder
                ? Optional.of(holder.definition())
                : Optional.empty();
    }

    static Optional<Part> partOf(StreamNode operator) {
        return Part.of(String.valueOf(operator.getTransformationUID()));
    }

    List<Part> parts() {
        return operators().values().stream()
                .flatMap(operator -> partOf(operator).stream())
                .distinct()
                .toList();
    }

    /** The operators of running parts that feed a new one, itself or through other new ones. */
    List<StreamNode> feeding(Part added, Set<Part> running) {
        Set<StreamNode> seen = new LinkedHashSet<>();
        graph.getStreamNodes().stream()
                .filter(operator -> partOf(operator).equals(Optional.of(added)))
                .forEach(operator -> walkBack(operator, running, seen));
        return seen.stream()
                .filter(operator -> partOf(operator).filter(running::contains).isPresent())
                .toList();
    }

    private void walkBack(StreamNode operator, Set<Part> running, Set<StreamNode> seen) {
        if (seen.add(operator) && partOf(operator).filter(running::contains).isEmpty()) {
            operator.getInEdges()
                    .forEach(edge -> walkBack(graph.getSourceVertex(edge), running, seen));
        }
    }
}
