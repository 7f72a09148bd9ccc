package io.tidemark.window.operator;

import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.runtime.SharedState;
import java.util.List;

/**
 * What an {@link AdmitStep} remembers.
 *
 * @param freedMs windows that end by now are final, also after an edit to IGNORE EXPIRED 0
 * @param joinedLate whether the stream was added to a job that had already read rows
 */
record AdmitState(long freedMs, boolean joinedLate) {
    static final StoredFormat FORMAT = new StoredFormat("admission", 1);

    /**
     * Joins what all subtasks stored. A restored job that holds nothing of ours had no such stream.
     */
    static AdmitState restore(SharedState state, boolean jobIsRestored) throws Exception {
        List<AdmitState> stored =
                state.restored().stream()
                        .map(in -> new AdmitState(in.readLong(), in.readLong() == 1))
                        .toList();
        return new AdmitState(
                stored.stream().mapToLong(AdmitState::freedMs).max().orElse(Clocks.UNSET),
                stored.isEmpty()
                        ? jobIsRestored
                        : stored.stream().anyMatch(AdmitState::joinedLate));
    }

    void write(ByteWriter out) {
        out.writeLong(freedMs).writeLong(joinedLate ? 1 : 0);
    }
}
