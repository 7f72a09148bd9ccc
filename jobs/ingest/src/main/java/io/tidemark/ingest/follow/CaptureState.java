package io.tidemark.ingest.follow;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.StoredTexts;
import io.tidemark.ingest.table.TableRef;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.jspecify.annotations.Nullable;

/**
 * All that a source stores, as its one split. Whatever of it is lost, a scan makes up for.
 *
 * @param position the follower's
 */
public record CaptureState(List<Table> tables, Follower.Position position) implements SourceSplit {
    static final CaptureState NEW = new CaptureState(List.of(), () -> new byte[0]);

    /** Version 1 is that of {@code poll cursors}, which stood under the same uid. */
    static final StoredFormat FORMAT = new StoredFormat("capture state", 2);

    /**
     * One declared table.
     *
     * @param token that of the flags with which it last started
     * @param declared the script's columns, or the definitions of a whole database's tables
     */
    public record Table(
            String uid,
            String token,
            boolean snapshotEnded,
            String declared,
            DatabaseIdentity identity,
            List<Shard> shards) {
        private void write(ByteWriter out) {
            identity.write(
                    out.writeText(uid)
                            .writeText(token)
                            .writeLong(snapshotEnded ? 1 : 0)
                            .writeText(declared));
            out.writeLong(shards.size());
            shards.forEach(shard -> shard.write(out));
        }

        private static Table read(ByteReader in) {
            return new Table(
                    in.readText(),
                    in.readText(),
                    in.readLong() == 1,
                    in.readText(),
                    DatabaseIdentity.read(in),
                    StoredTexts.read(in, Shard::read));
        }
    }

    /**
     * One table of the database.
     *
     * @param definition as the watcher last saw it; empty if it has not looked yet
     * @param scan the one that runs or is due
     * @param nextCause that of a heal which waits for this scan's end, or empty
     * @param scannedMs when the last scan ended
     * @param scanMs how long its queries took
     */
    public record Shard(
            TableRef ref,
            String definition,
            @Nullable Scan scan,
            String nextCause,
            long scannedMs,
            long scanMs) {
        private void write(ByteWriter out) {
            ref.write(out).writeText(definition);
            if (scan == null) {
                out.writeNull();
            } else {
                StoredTexts.write(
                        scan.upTo,
                        out.writeText(scan.kind.name())
                                .writeText(scan.cause)
                                .writeLong(scan.begun ? 1 : 0));
            }
            out.writeText(nextCause).writeLong(scannedMs).writeLong(scanMs);
        }

        private static Shard read(ByteReader in) {
            return new Shard(
                    TableRef.read(in),
                    in.readText(),
                    in.readNull()
                            ? null
                            : new Scan(
                                    ScanKind.valueOf(in.readText()),
                                    in.readText(),
                                    in.readLong() == 1,
                                    StoredTexts.read(in)),
                    in.readText(),
                    in.readLong(),
                    in.readLong());
        }
    }

    /**
     * A scan that runs or is due.
     *
     * @param upTo the key that it has come to
     */
    public record Scan(ScanKind kind, String cause, boolean begun, List<String> upTo) {
        public static Scan due(ScanKind kind, String cause) {
            return new Scan(kind, cause, false, List.of());
        }
    }

    @Override
    public String splitId() {
        return "server";
    }

    byte[] toBytes() {
        ByteWriter out = FORMAT.writer().writeLong(tables.size());
        tables.forEach(table -> table.write(out));
        return out.writeBlock(position.toBytes()).toArray();
    }

    static CaptureState of(byte[] stored) {
        ByteReader in = FORMAT.reader(stored);
        List<Table> tables = StoredTexts.read(in, Table::read);
        byte[] position = in.readBlock();
        return new CaptureState(tables, () -> position);
    }
}
