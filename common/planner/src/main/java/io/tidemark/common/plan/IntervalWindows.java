package io.tidemark.common.plan;

import io.tidemark.common.syntax.WindowClause;
import java.time.ZoneId;

/**
 * The windows of a stream with an {@code INTERVAL}.
 *
 * @param zone where its days and months are cut
 * @param instants whether its time is a {@code TIMESTAMP_LTZ}
 */
public record IntervalWindows(
        String stream, WindowClause.Interval clause, ZoneId zone, boolean instants) {}
