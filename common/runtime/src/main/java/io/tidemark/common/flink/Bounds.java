package io.tidemark.common.flink;

import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.operators.InputFormatOperatorFactory;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;

/** Tells from a job's operators whether their input ends. */
public final class Bounds {
    private Bounds() {}

    /** Whether all sources ahead of the operator end. */
    public static boolean ends(Transformation<?> operator) {
        return operator.getTransitivePredecessors().stream()
                .noneMatch(
                        earlier ->
                                earlier instanceof WithBoundedness source
                                        && source.getBoundedness() != Boundedness.BOUNDED
                                        && !readsInputFormat(earlier));
    }

    /** The source of {@code VALUES} is of this kind. It ends, though Flink calls it unbounded. */
    private static boolean readsInputFormat(Transformation<?> source) {
        return source instanceof LegacySourceTransformation<?> legacy
                && legacy.getOperatorFactory() instanceof InputFormatOperatorFactory;
    }
}
