package io.tidemark.common.connector;

import java.util.function.Consumer;

/** What a table keeps in its user's database, such as triggers or a replication slot. */
public interface SourceFootprint {
    /** What is to be done about it. */
    enum Action {
        INSTALL,
        REMOVE
    }

    /**
     * Reports the statements that do it, as a script for the database's own client.
     *
     * @param execute whether to run them too
     */
    void apply(Action action, boolean execute, Consumer<String> script);
}
