package io.tidemark.common.change;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;

/** Stores the parts of an {@link Origin} that later jobs get: its times and its shard. */
public final class StoredOrigin {
    private StoredOrigin() {}

    public static ByteWriter write(Origin origin, ByteWriter out) {
        SourceShard shard = origin.shard();
        return out.writeLong(origin.commitMs())
                .writeLong(origin.processMs())
                .writeText(shard.server())
                .writeText(shard.database())
                .writeText(shard.schema())
                .writeText(shard.table());
    }

    public static Origin read(ByteReader in) {
        return new Origin(
                0,
                "",
                0,
                in.readLong(),
                in.readLong(),
                new SourceShard(in.readText(), in.readText(), in.readText(), in.readText()));
    }
}
