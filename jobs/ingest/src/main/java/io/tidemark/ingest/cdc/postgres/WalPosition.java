package io.tidemark.ingest.cdc.postgres;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.connector.ResettableSource;
import io.tidemark.ingest.cdc.DatabaseLog;
import io.tidemark.ingest.cdc.LogPosition;
import io.tidemark.ingest.table.CaptureSpec;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.flink.cdc.connectors.base.source.meta.offset.OffsetFactory;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitSerializer;
import org.apache.flink.cdc.connectors.base.source.meta.split.StreamSplit;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffsetFactory;

/**
 * The transactions that commit before this LSN have been read.
 *
 * @param system the server's system identifier, and {@code timeline} its timeline, on which the LSN
 *     lies
 * @param publication its oid. The slot cannot be read through another of that name
 */
record WalPosition(String slot, long lsn, String system, long timeline, String publication)
        implements LogPosition {
    /** Version 2 was a map of numbers in Flink CDC's split. */
    private static final StoredFormat FORMAT = new StoredFormat("log position", 2, 3);

    static WalPosition read(ByteReader in) {
        FORMAT.check(in.readLong());
        return new WalPosition(
                in.readText(), in.readLong(), in.readText(), in.readLong(), in.readText());
    }

    /**
     * From the splits of the last release. Ahead of its snapshot's end, its slot had not been read.
     */
    static DatabaseLog.Former inherit(CaptureSpec capture, List<ResettableSource.Stored> splits)
            throws IOException {
        SourceSplitSerializer serializer =
                new SourceSplitSerializer() {
                    @Override
                    public OffsetFactory getOffsetFactory() {
                        return new PostgresOffsetFactory();
                    }
                };
        Map<String, String> offset = Map.of();
        boolean snapshotEnded = false;
        for (ResettableSource.Stored stored : splits) {
            if (serializer.deserialize(stored.version(), stored.bytes())
                    instanceof StreamSplit log) {
                offset = log.getStartingOffset().getOffset();
                snapshotEnded = true;
            }
        }
        FORMAT.check(Long.parseLong(offset.getOrDefault("tidemark_version", "0")));
        long lsn =
                offset.containsKey("tidemark_version")
                        ? Long.parseLong(requireNonNull(offset.get("lsn")))
                        : 0;
        return new DatabaseLog.Former(
                new DatabaseLog.Progress(
                        new WalPosition(capture.name(), lsn, "", 0, ""),
                        Map.of(
                                capture.shape().name(),
                                Long.parseLong(offset.getOrDefault("tidemark_sent", "0")))),
                snapshotEnded);
    }

    WalPosition at(long other) {
        return new WalPosition(slot, other, system, timeline, publication);
    }

    @Override
    public long offset() {
        return lsn;
    }

    @Override
    public void write(ByteWriter out) {
        out.writeLong(FORMAT.version())
                .writeText(slot)
                .writeLong(lsn)
                .writeText(system)
                .writeLong(timeline)
                .writeText(publication);
    }

    @Override
    public String toString() {
        return "LSN %X/%X of the slot %s".formatted(lsn >>> 32, (int) lsn, slot);
    }
}
