package io.tidemark.ingest.cdc.mysql;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.connector.SplitEventReader;
import io.tidemark.ingest.table.CaptureSpec;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.jspecify.annotations.Nullable;

/**
 * Wraps Flink CDC's reader: reports the snapshot's start and end, and stores a {@link
 * BinlogPosition} in place of Flink CDC's offset.
 */
final class BinlogReader extends SplitEventReader<MySqlSplit> {
    private final CaptureSpec capture;
    private final BinlogPosition position;
    private @Nullable BinlogStart start;
    private boolean announcedSnapshot;

    BinlogReader(
            SourceReader<Event, MySqlSplit> reader, CaptureSpec capture, BinlogPosition position) {
        super(reader);
        this.capture = capture;
        this.position = position;
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        if (event instanceof BinlogStart first) {
            start = first;
        } else {
            super.handleSourceEvents(event);
        }
    }

    @Override
    public void addSplits(List<MySqlSplit> splits) {
        super.addSplits(splits.stream().map(this::startSplit).toList());
    }

    private MySqlSplit startSplit(MySqlSplit split) {
        if (split.isBinlogSplit()) {
            return startLog(split.asBinlogSplit());
        } else if (!announcedSnapshot) {
            announcedSnapshot = true;
            capture.log("the snapshot starts, at chunk " + split.splitId());
            emitEvent(SplitEvent.snapshot(0, true));
        }
        return split;
    }

    /** The log is handed out only after a checkpoint behind the last chunk of all readers. */
    private MySqlSplit startLog(MySqlBinlogSplit log) {
        emitEvent(SplitEvent.snapshot(0, false));
        Map<String, String> offset = log.getStartingOffset().getOffset();
        boolean resumed = BinlogPosition.isOurs(offset);
        if (resumed) {
            position.resume(offset);
        } else {
            position.start(requireNonNull(start).place());
        }
        capture.log(
                (resumed ? "resuming" : "any snapshot has ended; starting")
                        + " the log at "
                        + position);
        try {
            position.place().demandReadable(capture);
            return atOurPosition(
                    resumed
                            ? log
                            : MySqlBinlogSplit.fillTableSchemas(
                                    log, requireNonNull(start).tableSchemas()));
        } catch (SQLException | IOException e) {
            throw new IllegalStateException("Cannot start reading the binary log.", e);
        }
    }

    @Override
    public List<MySqlSplit> snapshotState(long checkpointId) {
        List<MySqlSplit> splits = new ArrayList<>();
        for (MySqlSplit split : super.snapshotState(checkpointId)) {
            if (split instanceof MySqlBinlogSplit log) {
                position.follow(log.getStartingOffset().getOffset());
                splits.add(atOurPosition(log));
            } else {
                splits.add(split);
            }
        }
        return splits;
    }

    private MySqlSplit atOurPosition(MySqlBinlogSplit log) {
        return new MySqlBinlogSplit(
                log.splitId(),
                new BinlogOffset(position.toStore()),
                log.getEndingOffset(),
                log.getFinishedSnapshotSplitInfos(),
                log.getTableSchemas(),
                log.getTotalFinishedSplitSize(),
                log.isSuspended());
    }
}
