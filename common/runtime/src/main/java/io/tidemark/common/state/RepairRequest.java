package io.tidemark.common.state;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import java.io.Serializable;
import org.apache.flink.runtime.state.StateInitializationContext;

/**
 * What a job's {@link RepairFlag}s ask of one operator.
 *
 * <p>Each operator stores the token that it last started with, so a restart with the same arguments
 * does not repeat the repair.
 *
 * @param token the flags, as in "--rebuild sums@2"; empty if nothing is asked
 * @param readsAgain whether all rows come again; otherwise the operator only starts empty
 */
public record RepairRequest(String token, boolean readsAgain) implements Serializable {
    public static final RepairRequest NONE = new RepairRequest("", false);

    private static final StoredFormat FORMAT = new StoredFormat("repair", 1);

    public boolean isAsked() {
        return !token.isEmpty();
    }

    /** Whether state that was stored under this token has yet to be repaired. */
    public boolean isDueAfter(String storedToken) {
        return isAsked() && !token.equals(storedToken);
    }

    /** Stores the token, and says whether to carry out the repair. An operator calls it once. */
    public boolean claim(StateInitializationContext context) throws Exception {
        UnionState state = new UnionState(context, FORMAT);
        String stored = state.restored().stream().findFirst().map(ByteReader::readText).orElse("");
        state.store(out -> out.writeText(token));
        return isDueAfter(stored);
    }
}
