package io.tidemark.common.state;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.NonRecoverableException;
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

    /**
     * Whether no flag has asked for it, but a start without state over the job's own output. Such a
     * start computes what any other would, and only marks when all rows have come.
     */
    public boolean heals() {
        return Healing.isToken(token);
    }

    /** Whether state that was stored under this token has yet to be repaired. */
    public boolean isDueAfter(String storedToken) {
        return isAsked() && !token.equals(storedToken);
    }

    /** Stores the token, and says whether to carry out the repair. An operator calls it once. */
    public boolean claim(StateInitializationContext context) throws Exception {
        UnionState state = new UnionState(context, FORMAT);
        String stored = state.restored().stream().findFirst().map(ByteReader::readText).orElse("");
        if (heals() && context.isRestored() && isDueAfter(stored)) {
            // Its sources would go on where they stopped, so their older rows would count as gone.
            throw new NonRecoverableException(
                    "the job was planned to start without state, but Flink has restored a"
                            + " checkpoint. Start it again with -D tidemark.stale-rows=keep.");
        }
        state.store(out -> out.writeText(token));
        return isDueAfter(stored);
    }
}
