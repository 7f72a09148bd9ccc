package io.tidemark.ingest.scan;

import io.tidemark.common.change.Origin;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.TrackedTable;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns the texts of one table's rows into sightings. */
public interface RowSightings {
    /** For a table that is {@code logged}, or else polled. */
    static RowSightings of(CaptureSpec capture, boolean logged) {
        TrackedTable tracked = capture.tracked();
        return tracked == null
                ? new Sightings(capture, logged)
                : new MirrorSightings(tracked.table());
    }

    /** Takes the rows of a query. */
    List<Sighting> of(TableRef table, List<TextRow> texts);

    /** Takes a change in the log. */
    void read(
            @Nullable List<@Nullable String> before,
            @Nullable List<@Nullable String> after,
            Origin origin,
            Consumer<Sighting> out);
}
