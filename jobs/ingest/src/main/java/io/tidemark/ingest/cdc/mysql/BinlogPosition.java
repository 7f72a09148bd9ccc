package io.tidemark.ingest.cdc.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges.TableChange;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.connector.ResettableSource;
import io.tidemark.ingest.binlog.BinlogPlace;
import io.tidemark.ingest.cdc.DatabaseLog;
import io.tidemark.ingest.cdc.LogPosition;
import io.tidemark.ingest.table.StoredTexts;
import io.tidemark.ingest.table.TableRef;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplitSerializer;

/**
 * A place between two transactions. The log is read by file and position, which always replay the
 * same changes in the same order. GTIDs find the place on a replica that takes over.
 *
 * @param fileCreatedMs tells the file from one of the same name after a reset; 0 until it is read
 * @param gtids those of the transactions before it, which are passed over if they come again
 * @param prepared the XA transactions whose changes have been read, and which have not been
 *     committed yet
 * @param columns the tables' columns here. A table that is missing cannot be read
 * @param unreadUpTo for each table whose columns were taken from the catalog, the offset at which
 *     that was
 */
record BinlogPosition(
        BinlogPlace place,
        long fileCreatedMs,
        String gtids,
        Set<String> prepared,
        Map<TableId, TableChange> columns,
        Map<TableRef, Long> unreadUpTo)
        implements LogPosition {
    /** Version 1 was a map of texts in Flink CDC's split. */
    private static final StoredFormat FORMAT = new StoredFormat("binlog position", 1, 2);

    private static final MySqlSplitSerializer SPLITS = MySqlSplitSerializer.INSTANCE;

    static TableId idOf(TableRef table) {
        return new TableId(table.namespace(), null, table.name());
    }

    static TableRef refOf(TableId table) {
        return new TableRef(table.catalog(), table.table());
    }

    /** From the splits of the last release. Empty ahead of its snapshot's end. */
    static Optional<DatabaseLog.Progress> inherit(
            String table, List<ResettableSource.Stored> splits) throws IOException {
        for (ResettableSource.Stored stored : splits) {
            if (SPLITS.deserialize(stored.version(), stored.bytes())
                    instanceof MySqlBinlogSplit log) {
                Map<String, String> offset = log.getStartingOffset().getOffset();
                FORMAT.check(Long.parseLong(requireNonNull(offset.get("tidemark_version"))));
                BinlogPlace place =
                        new BinlogPlace(
                                requireNonNull(offset.get("tidemark_server")),
                                requireNonNull(offset.get("file")),
                                Long.parseLong(requireNonNull(offset.get("pos"))));
                Set<String> prepared =
                        Stream.of(requireNonNull(offset.get("tidemark_prepared")).split(" ", -1))
                                .filter(id -> !id.isEmpty())
                                .collect(toSet());
                return Optional.of(
                        new DatabaseLog.Progress(
                                new BinlogPosition(
                                        place, 0, "", prepared, log.getTableSchemas(), Map.of()),
                                Map.of(
                                        table,
                                        Long.parseLong(
                                                requireNonNull(offset.get("tidemark_sent"))))));
            }
        }
        return Optional.empty();
    }

    static BinlogPosition read(ByteReader in) {
        FORMAT.check(in.readLong());
        BinlogPlace place = new BinlogPlace(in.readText(), in.readText(), in.readLong());
        long fileCreatedMs = in.readLong();
        String gtids = in.readText();
        Set<String> prepared = Set.copyOf(StoredTexts.read(in));
        Map<TableRef, Long> unread = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            unread.put(TableRef.read(in), in.readLong());
        }
        try {
            return new BinlogPosition(
                    place,
                    fileCreatedMs,
                    gtids,
                    prepared,
                    SPLITS.deserialize(in.readInt(), in.readBlock()).getTableSchemas(),
                    unread);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The columns are stored as Flink CDC stores them, in a split. */
    @Override
    public void write(ByteWriter out) {
        out.writeLong(FORMAT.version())
                .writeText(place.server())
                .writeText(place.file())
                .writeLong(place.position())
                .writeLong(fileCreatedMs)
                .writeText(gtids);
        StoredTexts.write(prepared, out).writeLong(unreadUpTo.size());
        unreadUpTo.forEach((table, offset) -> table.write(out).writeLong(offset));
        try {
            out.writeLong(SPLITS.getVersion()).writeBlock(SPLITS.serialize(toSplit()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    MySqlBinlogSplit toSplit() {
        return new MySqlBinlogSplit(
                "binlog-split",
                BinlogOffset.ofBinlogFilePosition(place.file(), place.position()),
                BinlogOffset.ofNonStopping(),
                new ArrayList<>(),
                new HashMap<>(columns),
                0);
    }

    @Override
    public long offset() {
        return place.offset();
    }

    @Override
    public String toString() {
        return place.file() + ":" + place.position();
    }
}
