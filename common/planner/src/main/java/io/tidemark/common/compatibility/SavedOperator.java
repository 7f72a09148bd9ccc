package io.tidemark.common.compatibility;

import io.tidemark.common.state.StateSignature;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * An operator as a savepoint has it, or would have.
 *
 * @param clauses the values of its {@link StateSignature} by clause id; none if it has no signature
 */
public record SavedOperator(
        OperatorID id, String uid, boolean holdsState, Map<String, String> clauses) {

    /**
     * What a job would save. Of Flink's own operators, only the keyed ones are known to hold state.
     */
    public static List<SavedOperator> allOf(StreamGraph job) {
        return new PlannedJob(job)
                .operators().entrySet().stream()
                        .map(
                                operator -> {
                                    Optional<StateSignature> signature =
                                            PlannedJob.signatureOf(operator.getValue());
                                    return new SavedOperator(
                                            operator.getKey(),
                                            String.valueOf(
                                                    operator.getValue().getTransformationUID()),
                                            signature.isPresent()
                                                    || PlannedJob.isStatefulSql(
                                                            operator.getValue()),
                                            signature
                                                    .map(StateSignature::clauses)
                                                    .orElse(Map.of()));
                                })
                        .toList();
    }
}
