package io.tidemark.common.compatibility;

import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.state.JobPart;
import io.tidemark.common.state.StateSignature;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;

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

    static Optional<StateSignature> signatureOf(StreamNode operator) {
        return operator.getOperatorFactory() instanceof SimpleOperatorFactory<?> factory
                        && factory.getOperator() instanceof StateSignature.Holder holder
                ? Optional.of(holder.signature())
                : Optional.empty();
    }

    /** Whether it is a keyed Flink SQL operator, such as a join. Those have no signature. */
    static boolean isStatefulSql(StreamNode operator) {
        return operator.getStateKeySerializer() != null
                && !(operator.getOperatorFactory() instanceof SimpleOperatorFactory<?> factory
                        && factory.getOperator() instanceof BaseOperator);
    }

    static Optional<JobPart> partOf(StreamNode operator) {
        return JobPart.of(String.valueOf(operator.getTransformationUID()));
    }

    List<JobPart> parts() {
        return operators().values().stream()
                .flatMap(operator -> partOf(operator).stream())
                .distinct()
                .toList();
    }

    Stream<StreamNode> operatorsOf(JobPart part) {
        return graph.getStreamNodes().stream()
                .filter(operator -> partOf(operator).equals(Optional.of(part)));
    }

    /** The other parts that get what this one computes. */
    Stream<JobPart> readersOf(JobPart part) {
        return operatorsOf(part)
                .flatMap(operator -> operator.getOutEdges().stream())
                .flatMap(edge -> partOf(graph.getTargetVertex(edge)).stream())
                .filter(other -> !other.equals(part));
    }

    /** The other parts whose results this one gets. */
    Stream<JobPart> sourcesOf(JobPart part) {
        return parts().stream().filter(other -> readersOf(other).anyMatch(part::equals));
    }

    boolean hasOperator(JobPart part, Predicate<String> uid) {
        return operatorsOf(part).map(StreamNode::getTransformationUID).anyMatch(uid);
    }

    /** Whether the operator is downstream of a part that is not its own, by any path. */
    boolean follows(StreamNode operator, JobPart part) {
        Set<StreamNode> seen = new LinkedHashSet<>();
        walkBack(operator, Set.of(part), seen);
        return seen.stream().skip(1).anyMatch(earlier -> partOf(earlier).equals(Optional.of(part)));
    }

    /** The operators of existing parts that feed an added part, directly or through added parts. */
    List<StreamNode> feeding(JobPart added, Set<JobPart> running) {
        Set<StreamNode> seen = new LinkedHashSet<>();
        operatorsOf(added).forEach(operator -> walkBack(operator, running, seen));
        return seen.stream()
                .filter(operator -> partOf(operator).filter(running::contains).isPresent())
                .toList();
    }

    private void walkBack(StreamNode operator, Set<JobPart> running, Set<StreamNode> seen) {
        if (seen.add(operator) && partOf(operator).filter(running::contains).isEmpty()) {
            operator.getInEdges()
                    .forEach(edge -> walkBack(graph.getSourceVertex(edge), running, seen));
        }
    }
}
