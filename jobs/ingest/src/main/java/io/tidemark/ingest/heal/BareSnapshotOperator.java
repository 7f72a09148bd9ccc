package io.tidemark.ingest.heal;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.ingest.follow.Report;
import io.tidemark.ingest.scan.Sighting;
import java.util.List;

/** For {@code startup} = {@code snapshot}, which reads each row once, and so compares nothing. */
final class BareSnapshotOperator extends BaseOperator<Report, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    protected void process(Report report) {
        if (report instanceof Report.Snapshot snapshot) {
            emit(SplitEvent.snapshot(0, !snapshot.ended()));
        } else if (report instanceof Report.Rows rows) {
            for (Sighting row : rows.rows()) {
                for (Event event : row.gone() ? List.<Event>of() : row.events()) {
                    emit(event instanceof Change change ? change.asSnapshot() : event);
                }
            }
        }
    }
}
