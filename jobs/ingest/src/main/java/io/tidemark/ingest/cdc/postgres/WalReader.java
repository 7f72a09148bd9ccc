package io.tidemark.ingest.cdc.postgres;

import io.debezium.relational.TableId;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.connector.SplitEventReader;
import io.tidemark.common.runtime.QuietClose;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.CheckpointTrail;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.wal.Publication;
import io.tidemark.ingest.wal.ReplicationSlot;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.meta.split.StreamSplit;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffset;

/**
 * Wraps Flink CDC's reader: reports the snapshot's start and end, stores a {@link LogPosition} in
 * place of Flink CDC's offset, and advances the slot after checkpoints.
 *
 * <p>Flink CDC hands out the log only after a checkpoint has completed behind the last chunk of the
 * snapshot. So the reader that gets it can announce the end for all readers.
 */
final class WalReader extends SplitEventReader<SourceSplitBase> {
    private static final Duration REVIEW_PERIOD = Duration.ofSeconds(5);

    private final CaptureSpec capture;
    private final ReplicationSlot slot;
    private final LogPosition position;
    private final DeferrableKeys records;

    /** The tables of which a chunk may have been read since the last checkpoint. */
    private final Set<TableRef> scanned = new HashSet<>();

    private final CheckpointTrail<Map<String, String>> trail = new CheckpointTrail<>(3);
    private boolean announcedSnapshot;
    private Deadline nextReview = Deadline.fromNow(REVIEW_PERIOD);

    WalReader(
            SourceReader<Event, SourceSplitBase> reader,
            CaptureSpec capture,
            LogPosition position,
            DeferrableKeys records) {
        super(reader);
        this.capture = capture;
        this.slot = new ReplicationSlot(capture);
        this.position = position;
        this.records = records;
    }

    @Override
    public void addSplits(List<SourceSplitBase> splits) {
        super.addSplits(splits.stream().map(this::startSplit).toList());
    }

    private SourceSplitBase startSplit(SourceSplitBase split) {
        if (split.isStreamSplit()) {
            return startLog(split.asStreamSplit());
        } else if (!announcedSnapshot) {
            announcedSnapshot = true;
            capture.log("the snapshot starts, at chunk " + split.splitId());
            emitEvent(SplitEvent.snapshot(0, true));
        }
        noteScan(split);
        return split;
    }

    private void noteScan(SourceSplitBase chunk) {
        TableId table = chunk.asSnapshotSplit().getTableId();
        scanned.add(new TableRef(table.schema(), table.table()));
    }

    /** No checkpoint may count a chunk as read if a new policy has hidden some of its rows. */
    private void checkScans() {
        if (scanned.isEmpty()) {
            return;
        }
        try (Connection connection = capture.connect()) {
            for (TableRef table : scanned) {
                new TableChecks(capture, connection).demandAllRows(table);
            }
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot read the policies of " + scanned + ".", e);
        }
        scanned.clear();
    }

    private SourceSplitBase startLog(StreamSplit log) {
        emitEvent(SplitEvent.snapshot(0, false));
        Map<String, String> offset = log.getStartingOffset().getOffset();
        boolean resumed = LogPosition.isOurs(offset);
        try {
            long slotLsn = slot.confirmedLsn();
            // Without the publication every read fails, so no checkpoint would bring a review.
            Publication.review(capture);
            if (LogPosition.isBehind(offset, slotLsn)) {
                throw slot.aheadOfState();
            }
            offset = resumed ? offset : LogPosition.offset(slotLsn, 0);
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot read the replication slot.", e);
        }
        position.resume(offset);
        capture.log(
                (resumed ? "resuming" : "any snapshot has ended; starting")
                        + " the log at "
                        + position);
        return startingAt(log, offset);
    }

    @Override
    public List<SourceSplitBase> snapshotState(long checkpointId) {
        checkScans();
        List<SourceSplitBase> splits = new ArrayList<>();
        for (SourceSplitBase split : super.snapshotState(checkpointId)) {
            if (split instanceof StreamSplit log) {
                Map<String, String> offset = position.toStore(log.getStartingOffset().getOffset());
                trail.add(checkpointId, offset);
                splits.add(startingAt(log, offset));
            } else {
                noteScan(split);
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
            Publication.review(capture);
            nextReview = Deadline.fromNow(REVIEW_PERIOD);
        }
        // This only drops what Flink CDC has noted of the checkpoint.
        super.notifyCheckpointComplete(checkpointId);
        position.release(safe.get());
    }

    @Override
    public void close() {
        super.close();
        QuietClose.of(records);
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
