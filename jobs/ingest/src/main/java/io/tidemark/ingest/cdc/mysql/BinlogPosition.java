package io.tidemark.ingest.cdc.mysql;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.StoredFormat;
import io.tidemark.ingest.binlog.BinlogPlace;
import io.tidemark.ingest.cdc.SentChanges;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;

/**
 * How far the log has been read: where the current transaction begins, and how many of its changes
 * have been sent.
 *
 * <p>It holds no GTIDs. Flink CDC mends a stored set that has holes, and may then pass over the
 * transactions in them. A file and a position always replay the same changes in the same order.
 */
final class BinlogPosition implements SentChanges {
    private static final long serialVersionUID = 1L;
    private static final StoredFormat FORMAT = new StoredFormat("binlog position", 1);

    // Flink CDC stores the offset as a map of texts, and passes over keys that it does not know.
    private static final String FILE = "file";
    private static final String POSITION = "pos";
    private static final String VERSION = "tidemark_version";
    private static final String SERVER = "tidemark_server";
    private static final String SENT = "tidemark_sent";
    private static final String PREPARED = "tidemark_prepared";

    /** Written by the log's thread, which is ahead. A replay leaves the set as it was. */
    private final Set<String> prepared = new ConcurrentSkipListSet<>();

    private volatile BinlogPlace place = new BinlogPlace("", "", 0);
    private long seen;
    private long sentBefore;

    static boolean isOurs(Map<String, String> offset) {
        return offset.containsKey(VERSION);
    }

    void start(BinlogPlace start) {
        place = start;
    }

    void resume(Map<String, String> offset) {
        FORMAT.check(Long.parseLong(requireNonNull(offset.get(VERSION))));
        place =
                new BinlogPlace(
                        requireNonNull(offset.get(SERVER)),
                        requireNonNull(offset.get(FILE)),
                        Long.parseLong(requireNonNull(offset.get(POSITION))));
        sentBefore = Long.parseLong(requireNonNull(offset.get(SENT)));
        Stream.of(requireNonNull(offset.get(PREPARED)).split(" ", -1))
                .filter(id -> !id.isEmpty())
                .forEach(prepared::add);
    }

    BinlogPlace place() {
        return place;
    }

    /** The XA transactions whose changes have been read, and which have not been committed yet. */
    Set<String> prepared() {
        return prepared;
    }

    @Override
    public boolean isNew(Map<String, ?> debeziumOffset) {
        follow(debeziumOffset);
        return ++seen > sentBefore;
    }

    /** Takes Debezium's position, which stays at a transaction's start until its end. */
    void follow(Map<String, ?> debeziumOffset) {
        BinlogPlace now =
                new BinlogPlace(
                        place.server(),
                        String.valueOf(debeziumOffset.get(FILE)),
                        Long.parseLong(String.valueOf(debeziumOffset.get(POSITION))));
        if (place.isBefore(now)) {
            place = now;
            seen = 0;
            sentBefore = 0;
        }
    }

    @Override
    public String toString() {
        return "%s:%d, with %d changes of that transaction already sent"
                .formatted(place.file(), place.position(), sentBefore);
    }

    Map<String, String> toStore() {
        Map<String, String> offset =
                new HashMap<>(
                        BinlogOffset.ofBinlogFilePosition(place.file(), place.position())
                                .getOffset());
        offset.put(VERSION, String.valueOf(FORMAT.version()));
        offset.put(SERVER, place.server());
        offset.put(SENT, String.valueOf(Math.max(seen, sentBefore)));
        offset.put(PREPARED, String.join(" ", prepared));
        return offset;
    }
}
