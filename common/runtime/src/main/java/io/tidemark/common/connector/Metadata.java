package io.tidemark.common.connector;

import io.tidemark.common.change.SourceShard;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** What a {@code METADATA} column can hold. */
public enum Metadata {
    SERVER,
    DATABASE,
    SCHEMA,
    TABLE,
    OPERATION,
    COMMIT_TIME,
    PROCESS_TIME;

    /** Takes our keys and Flink CDC's, in any letter case. */
    public static Optional<Metadata> forKey(String key) {
        String lower = key.toLowerCase(Locale.ROOT);
        return switch (lower) {
            case "database_name" -> Optional.of(DATABASE);
            case "schema_name" -> Optional.of(SCHEMA);
            case "table_name" -> Optional.of(TABLE);
            case "op_ts" -> Optional.of(COMMIT_TIME);
            default -> Stream.of(values()).filter(kind -> kind.key().equals(lower)).findFirst();
        };
    }

    /** As a script writes it after {@code METADATA FROM}. */
    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean isTime() {
        return this == COMMIT_TIME || this == PROCESS_TIME;
    }

    /** Whether it is the same in every change of a row, so that it may be part of the key. */
    public boolean namesShard() {
        return this == SERVER || this == DATABASE || this == SCHEMA || this == TABLE;
    }

    /** The part of a shard's name that it holds. */
    public String of(SourceShard shard) {
        return switch (this) {
            case SERVER -> shard.server();
            case DATABASE -> shard.database();
            case SCHEMA -> shard.schema();
            case TABLE -> shard.table();
            default -> throw new IllegalStateException(this + " is no part of a shard's name.");
        };
    }
}
