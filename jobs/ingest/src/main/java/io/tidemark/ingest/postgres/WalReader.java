package io.tidemark.ingest.postgres;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.LaneSignal;
import io.tidemark.common.runtime.SignallingReader;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.meta.split.StreamSplit;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffset;

/**
 * Marks the snapshot, and keeps the log's position in our own terms.
 *
 * <p>Flink CDC hands out the log only after a checkpoint has completed behind the last chunk of the
 * snapshot. So the reader that gets it can announce the end for all readers.
 */
final class WalReader extends SignallingReader<SourceSplitBase> {
    private final Slot slot;
    private final LogPosition position;
    private boolean announcedSnapshot;
    private long firstCheckpointWithLog = Long.MAX_VALUE;

    WalReader(SourceReader<Event, SourceSplitBase> reader, Slot slot, LogPosition position) {
        super(reader);
        this.slot = slot;
        this.position = position;
    }

    @Override
    public void addSplits(List<SourceSplitBase> splits) {
        super.addSplits(
                splits.stream()
                        .map(
                                split ->
                                        split.isStreamSplit()
                                                ? startLog(split.asStreamSplit())
                                                : startChunk(split))
                        .toList());
    }

    private SourceSplitBase startChunk(SourceSplitBase chunk) {
        if (!announcedSnapshot) {
            announcedSnapshot = true;
            signal(LaneSignal.snapshot(0, true));
        }
        return chunk;
    }

    private SourceSplitBase startLog(StreamSplit log) {
        signal(LaneSignal.snapshot(0, false));
        Map<String, String> offset = log.getStartingOffset().getOffset();
        try {
            long slotLsn = slot.confirmedLsn();
            offset = LogPosition.isOurs(offset) ? offset : LogPosition.offset(slotLsn, 0);
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot read the replication slot.", e);
        }
        position.resume(offset);
        return startingAt(log, offset);
    }

    @Override
    public List<SourceSplitBase> snapshotState(long checkpointId) {
        List<SourceSplitBase> splits = super.snapshotState(checkpointId);
        if (splits.stream().anyMatch(SourceSplitBase::isStreamSplit)) {
            firstCheckpointWithLog = Math.min(firstCheckpointWithLog, checkpointId);
        }
        return splits.stream()
                .map(
                        split ->
                                split instanceof StreamSplit log
                                        ? startingAt(
                                                log,
                                                position.toStore(
                                                        log.getStartingOffset().getOffset()))
                                        : split)
                .toList();
    }

    /**
     * Flink CDC moves the slot to a completed checkpoint's position in the log. For a checkpoint
     * that has none, it takes the last commit it has fetched, which no checkpoint may hold yet.
     */
    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        if (checkpointId >= firstCheckpointWithLog) {
            super.notifyCheckpointComplete(checkpointId);
        }
    }

    private static SourceSplitBase startingAt(StreamSplit log, Map<String, String> offset) {
        return new StreamSplit(
                log.splitId(),
                PostgresOffset.of(offset),
                log.getEndingOffset(),
                log.getFinishedSnapshotSplitInfos(),
                log.getTableSchemas(),
                log.getTotalFinishedSplitSize(),
                log.isSuspended(),
                log.isSnapshotCompleted());
    }
}
