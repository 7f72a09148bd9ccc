package io.tidemark.common.input;

import io.tidemark.common.change.Event;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * A reason why some rows of a result may rightly differ from a recomputation.
 *
 * @param progress the events whose watermark bounds the span; null if it covers all rows
 * @param behindMs how far the bound trails the clock in {@code slot}
 */
public record Tolerance(
        Span span, String reason, @Nullable DataStream<Event> progress, int slot, long behindMs) {
    /** The event times that it covers. */
    public enum Span {
        ALL,
        UP_TO,
        FROM,
        /** Covers no rows. It reports a stream's clock, after which no window can be open. */
        CLOCK,
        /** Covers no rows. Its reason names the accumulator of the results that are not yet due. */
        UNCLOSED
    }

    public static Tolerance always(String reason) {
        return new Tolerance(Span.ALL, reason, null, 0, 0);
    }

    /** For the rows that a result's watermark has not passed. */
    public static Tolerance fromWatermark(DataStream<Event> result) {
        return new Tolerance(Span.FROM, "not closed yet", result, 0, 0);
    }
}
