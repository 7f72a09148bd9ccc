package io.tidemark.common.reconcile.sink;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.settings.Settings;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Decides on the rows of a sink that a second reading has not brought.
 *
 * @param doubt what may have kept such rows on purpose, if the job must stop at the first
 */
record StaleRowPolicy(String table, boolean keeps, @Nullable String doubt) implements Serializable {
    /** A flag asks for the deletes, so only a healing start has a choice. */
    static StaleRowPolicy of(String table, Settings settings, String uid) {
        Settings.StaleRows choice =
                settings.repairs().heals(uid)
                        ? settings.get(Settings.STALE_ROWS)
                        : Settings.StaleRows.DELETE;
        return new StaleRowPolicy(
                table,
                choice == Settings.StaleRows.KEEP,
                choice == Settings.StaleRows.AUTO
                        ? settings.repairs().healing().doubtful().get(uid)
                        : null);
    }

    /** Whether the rows that were read are all that the sink should have. */
    boolean trustsReading() {
        return !keeps && doubt == null;
    }

    boolean deletes() {
        if (doubt != null) {
            throw new NonRecoverableException(
                    "the job started without saved state, and '%s' holds rows that its source no longer gives. They may have been kept by %s, so none was deleted. Start again with -D %s=keep to keep them, or with -D %3$s=delete."
                            .formatted(table, doubt, Settings.STALE_ROWS.key()));
        }
        return !keeps;
    }
}
