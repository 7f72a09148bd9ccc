package io.tidemark.ingest.wal;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.LaneSignal;
import io.tidemark.common.runtime.SignallingReader;
import io.tidemark.ingest.table.Trail;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.meta.split.StreamSplit;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffset;

/**
 * Marks the snapshot, keeps the log's position in our own terms, and moves the slot.
 *
 * <p>Flink CDC hands out the log only after a checkpoint has completed behind the last chunk of the
 * snapshot. So the reader that gets it can announce the end for all readers.
 */
final class WalReader extends SignallingReader<SourceSplitBase> {
    private static final Duration REVIEW_PERIOD = Duration.ofSeconds(5);

    private final Slot slot;
    private final LogPosition position;

    private final Trail<Map<String, String>> trail = new Trail<>(3);
    private boolean announcedSnapshot;
    private Deadline nextReview = Deadline.fromNow(REVIEW_PERIOD);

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
            if (LogPosition.isBehind(offset, slotLsn)) {
                throw slot.aheadOfState();
            }
            offset = LogPosition.isOurs(offset) ? offset : LogPosition.offset(slotLsn, 0);
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot read the replication slot.", e);
        }
        position.resume(offset);
        return startingAt(log, offset);
    }

    @Override
    public List<SourceSplitBase> snapshotState(long checkpointId) {
        List<SourceSplitBase> splits = new ArrayList<>();
        for (SourceSplitBase split : super.snapshotState(checkpointId)) {
            if (split instanceof StreamSplit log) {
                Map<String, String> offset = position.toStore(log.getStartingOffset().getOffset());
                trail.add(checkpointId, offset);
                splits.add(startingAt(log, offset));
            } else {
                splits.add(split);
            }
        }
        return splits;
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        Optional<Map<String, String>> safe = trail.complete(checkpointId);
        if (safe.isEmpty()) {
            return;
        }
        if (nextReview.isOverdue()) {
            slot.publishedTables();
            nextReview = Deadline.fromNow(REVIEW_PERIOD);
        }
        // This only drops what Flink CDC has noted of the checkpoint.
        super.notifyCheckpointComplete(checkpointId);
        position.release(safe.get());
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
