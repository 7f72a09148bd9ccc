package io.tidemark.common.repair;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.runtime.SharedState;
import java.io.Serializable;
import org.apache.flink.runtime.state.StateInitializationContext;

/**
 * What the flags of a start ask of one operator.
 *
 * <p>A job's arguments may stay for every restart. So each operator stores the token that it last
 * started with, and acts only on one that differs.
 *
 * @param token empty if nothing is asked
 * @param readsAgain whether all rows come again; otherwise the operator only starts empty
 */
public record Repair(String token, boolean readsAgain) implements Serializable {
    public static final Repair NONE = new Repair("", false);

    private static final StoredFormat FORMAT = new StoredFormat("repair", 1);

    public boolean isAsked() {
        return !token.isEmpty();
    }

    /** Whether state that was stored under this token has yet to be repaired. */
    public boolean isDueAfter(String storedToken) {
        return isAsked() && !token.equals(storedToken);
    }

    /** Stores the token, and says whether to act on it. Called once by an operator. */
    public boolean claim(StateInitializationContext context) throws Exception {
        SharedState state = new SharedState(context, FORMAT);
        String stored = state.restored().stream().findFirst().map(ByteReader::readText).orElse("");
        state.store(out -> out.writeText(token));
        return isDueAfter(stored);
    }
}
