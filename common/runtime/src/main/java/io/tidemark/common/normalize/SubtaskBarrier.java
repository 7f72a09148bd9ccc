package io.tidemark.common.normalize;

import io.tidemark.common.runtime.KeyGroups;
import java.io.IOException;
import java.util.BitSet;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a subtask when all subtasks of its operator have finished the work that the job started
 * with. Each reports to the job manager, but only once a completed checkpoint holds its end. So no
 * restart can make a report untrue.
 */
final class SubtaskBarrier {
    private static final Logger LOG = LoggerFactory.getLogger(SubtaskBarrier.class);

    private final AbstractStreamOperator<?> host;
    private final KeyGroups groups;
    private long firstCheckpointSinceEnd = Long.MAX_VALUE;
    private boolean endIsStored;

    SubtaskBarrier(AbstractStreamOperator<?> host) {
        this.host = host;
        this.groups = KeyGroups.of(host);
    }

    /** Notes a checkpoint that this subtask takes with its own work finished. */
    void finishedBefore(long checkpointId) {
        firstCheckpointSinceEnd = Math.min(firstCheckpointSinceEnd, checkpointId);
    }

    void completed(long checkpointId) {
        endIsStored |= checkpointId >= firstCheckpointSinceEnd;
    }

    /** Call it only once this subtask has finished. */
    boolean haveAllFinished() {
        BitSet own = new BitSet();
        own.set(groups.first(), groups.last() + 1);
        if (own.cardinality() == groups.count()) {
            return true;
        } else if (!endIsStored) {
            return false;
        }
        try {
            byte[] all =
                    host.getRuntimeContext()
                            .getGlobalAggregateManager()
                            .updateGlobalAggregate(
                                    host.getOperatorID().toHexString() + "/finished",
                                    own.toByteArray(),
                                    new FinishedGroups());
            return BitSet.valueOf(all).cardinality() == groups.count();
        } catch (IOException e) {
            LOG.warn("Cannot hear whether the other subtasks have finished. Still trying.", e);
            return false;
        }
    }

    /** Runs in the job manager, on bytes, since its RPC cannot load our classes. */
    private record FinishedGroups() implements AggregateFunction<byte[], BitSet, byte[]> {
        @Override
        public BitSet createAccumulator() {
            return new BitSet();
        }

        @Override
        public BitSet add(byte[] reported, BitSet all) {
            return merge(all, BitSet.valueOf(reported));
        }

        @Override
        public byte[] getResult(BitSet all) {
            return all.toByteArray();
        }

        @Override
        public BitSet merge(BitSet left, BitSet right) {
            left.or(right);
            return left;
        }
    }
}
