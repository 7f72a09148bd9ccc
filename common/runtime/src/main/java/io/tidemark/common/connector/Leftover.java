package io.tidemark.common.connector;

import org.jspecify.annotations.Nullable;

/**
 * One thing that a pipeline has left on a server or a disk.
 *
 * @param place such as "PostgreSQL at host:5432/shop"
 * @param name such as "replication slot tidemark_shop"; the same for all tables that share it
 * @param keptBecause why it must stay, if it must
 */
public record Leftover(String place, String name, @Nullable String keptBecause, Runnable removal) {
    public static Leftover removable(String place, String name, Runnable removal) {
        return new Leftover(place, name, null, removal);
    }

    public static Leftover kept(String place, String name, String reason) {
        return new Leftover(place, name, reason, () -> {});
    }
}
