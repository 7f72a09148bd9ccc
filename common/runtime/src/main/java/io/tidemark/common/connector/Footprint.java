package io.tidemark.common.connector;

import io.tidemark.common.change.Reject;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * What one table or topic of a script has outside its job. Only {@link #endpoints} needs no server.
 */
public interface Footprint {
    List<Endpoint> endpoints();

    /**
     * What is there now, in the order in which it can be removed. Changes nothing, and throws
     * {@code NonRecoverableException} if the server shows that the job runs.
     */
    default List<Leftover> installed(Retired pipeline) {
        return List.of();
    }

    /** Gives the rejects of this job that it holds. */
    default void readRejects(Consumer<Reject> reader) {}

    /** How much of its log the server keeps for the job, if it keeps any. */
    default OptionalLong heldLogBytes() {
        return OptionalLong.empty();
    }

    /**
     * The jobs that are removed together.
     *
     * @param jobs their names
     * @param endpoints those of all of them
     * @param usedHere whether another job that runs on this machine uses the same table or topic
     */
    record Retired(Set<String> jobs, List<Endpoint> endpoints, Predicate<Endpoint> usedHere) {}
}
