package io.tidemark.ingest.table;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;

/**
 * Tells a database from any other, and stays the same through a failover.
 *
 * @param name what tells it from the other databases of its server
 * @param servers the ids of its server, and of those that it has taken over from
 */
public record DatabaseIdentity(String name, Set<String> servers) {
    /** Of a table that has not been read yet. It fits any database. */
    public static final DatabaseIdentity UNKNOWN = new DatabaseIdentity("", Set.of());

    public boolean fits(DatabaseIdentity found) {
        return servers.isEmpty()
                || (name.equals(found.name) && !Collections.disjoint(servers, found.servers));
    }

    /** Refuses any other database, since a scan of it would delete every row. */
    public void demandSame(DatabaseIdentity found, CaptureSpec capture) {
        if (!fits(found)) {
            throw capture.lostChanges(
                    "%s is another database than the one that the saved state has read, so nothing is taken from it. Correct 'url', unless that database has taken the other's place"
                            .formatted(capture.database()));
        }
    }

    public void write(ByteWriter out) {
        StoredTexts.write(new TreeSet<>(servers), out.writeText(name));
    }

    public static DatabaseIdentity read(ByteReader in) {
        return new DatabaseIdentity(in.readText(), Set.copyOf(StoredTexts.read(in)));
    }
}
