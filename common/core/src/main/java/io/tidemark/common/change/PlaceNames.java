package io.tidemark.common.change;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The names in an {@link Origin}, with their bytes. Change after change has the same, so each
 * thread converts them once.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record PlaceNames(String place, SourceShard shard, byte[] bytes) {
    private static final ThreadLocal<@Nullable PlaceNames> WRITTEN = new ThreadLocal<>();
    private static final ThreadLocal<@Nullable PlaceNames> READ = new ThreadLocal<>();

    public static PlaceNames of(Origin origin) {
        PlaceNames last = WRITTEN.get();
        SourceShard shard = origin.shard();
        if (last == null || !last.place.equals(origin.place()) || !last.shard.equals(shard)) {
            ByteWriter out = new ByteWriter().writeText(origin.place());
            if (!shard.equals(SourceShard.UNKNOWN)) {
                out.writeText(shard.server())
                        .writeText(shard.database())
                        .writeText(shard.schema())
                        .writeText(shard.table());
            }
            last = new PlaceNames(origin.place(), shard, out.toArray());
            WRITTEN.set(last);
        }
        return last;
    }

    public static PlaceNames of(byte[] bytes) {
        PlaceNames last = READ.get();
        if (last == null || !Arrays.equals(last.bytes, bytes)) {
            ByteReader in = new ByteReader(bytes);
            last =
                    new PlaceNames(
                            in.readText(),
                            in.hasMore()
                                    ? new SourceShard(
                                            in.readText(),
                                            in.readText(),
                                            in.readText(),
                                            in.readText())
                                    : SourceShard.UNKNOWN,
                            bytes);
            READ.set(last);
        }
        return last;
    }
}
