package io.tidemark.ingest.poll;

import io.tidemark.ingest.table.CaptureMethod;
import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * How tables are polled.
 *
 * @param column the cursor or the flag; null for {@link CaptureMethod#TRIGGER} and for a bare
 *     snapshot
 * @param overlap how long after a cursor's value was drawn its transaction may still begin
 * @param zone that of a cursor's times if they have none; null for the server's
 */
public record PollSpec(
        CaptureMethod method,
        @Nullable String column,
        Duration interval,
        Duration overlap,
        @Nullable ZoneId zone,
        String flagPending,
        String flagDone)
        implements Serializable {}
