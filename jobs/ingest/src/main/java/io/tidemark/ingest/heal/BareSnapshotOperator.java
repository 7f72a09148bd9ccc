package io.tidemark.ingest.heal;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.metrics.CaptureMetrics;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.ingest.follow.Report;
import io.tidemark.ingest.scan.Sighting;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.metrics.MetricGroup;

/** For {@code startup} = {@code snapshot}, which reads each row once, and so compares nothing. */
final class BareSnapshotOperator extends BaseOperator<Report, Event> {
    private static final long serialVersionUID = 1L;

    private final String table;

    private final AtomicInteger running = new AtomicInteger();
    private final AtomicLong scanned = new AtomicLong();
    private final AtomicLong expected = new AtomicLong();

    BareSnapshotOperator(String table) {
        this.table = table;
    }

    @Override
    public void open() {
        MetricGroup group = getMetricGroup().addGroup(CaptureMetrics.GROUP, table);
        group.gauge(CaptureMetrics.RUNNING, running::get);
        group.gauge(CaptureMetrics.SCANNED, scanned::get);
        group.gauge(CaptureMetrics.EXPECTED, expected::get);
    }

    @Override
    protected void process(Report report) {
        if (report instanceof Report.Snapshot snapshot) {
            running.set(snapshot.ended() ? 0 : 1);
            emit(SplitEvent.snapshot(0, !snapshot.ended()));
        } else if (report instanceof Report.ScanStarted scan) {
            expected.addAndGet(scan.estimatedRows());
        } else if (report instanceof Report.Rows rows) {
            scanned.addAndGet(rows.rows().size());
            for (Sighting row : rows.rows()) {
                for (Event event : row.gone() ? List.<Event>of() : row.events()) {
                    emit(event instanceof Change change ? change.asSnapshot() : event);
                }
            }
        }
    }
}
