package io.tidemark.common.connector;

import io.tidemark.common.change.Shard;

/** What a {@code METADATA} column can hold. */
public enum Metadata {
    SERVER,
    DATABASE,
    SCHEMA,
    TABLE,
    OPERATION,
    COMMIT_TIME,
    PROCESS_TIME;

    /** Whether it is the same in every change of a row, so that it may be part of the key. */
    public boolean namesShard() {
        return this == SERVER || this == DATABASE || this == SCHEMA || this == TABLE;
    }

    /** The part of a shard's name that it holds. */
    public String of(Shard shard) {
        return switch (this) {
            case SERVER -> shard.server();
            case DATABASE -> shard.database();
            case SCHEMA -> shard.schema();
            case TABLE -> shard.table();
            default -> throw new IllegalStateException(this + " is no part of a shard's name.");
        };
    }
}
