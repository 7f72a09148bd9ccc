package io.tidemark.ingest.scan;

import io.tidemark.common.change.Event;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import java.util.List;

/**
 * What a follower or a scan has found of one key.
 *
 * @param gone whether the key has no row
 * @param events what to send if that is news: a change, a reject, or both
 */
public record Sighting(Bytes key, boolean gone, long digest, List<Event> events) {
    /** A row whose key cannot be read is known by its digest, behind a NULL, which no key has. */
    static Bytes unreadableKey(long digest) {
        return new Bytes(new ByteWriter().writeNull().writeLong(digest).toArray());
    }

    public static boolean isReadable(Bytes key) {
        return !new ByteReader(key.array()).readNull();
    }
}
