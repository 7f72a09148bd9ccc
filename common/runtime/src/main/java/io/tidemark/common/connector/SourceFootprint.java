package io.tidemark.common.connector;

import java.util.function.Consumer;

/** What a table keeps in its user's database, such as triggers or a replication slot. */
public interface SourceFootprint extends Footprint {
    /** The subcommands of {@code tidemark capture}. */
    enum Action {
        INSTALL,
        REMOVE
    }

    /**
     * Passes the action's statements to {@code script}, in a form for the database's own client.
     *
     * @param execute whether to run them too
     */
    void apply(Action action, boolean execute, Consumer<String> script);
}
