package io.tidemark.common.metrics;

/**
 * What a stream counts of its input. Each change that comes {@link #IN} has exactly one of the four
 * outcomes that follow it. Users' dashboards and stored state hold the names.
 */
public enum StreamCounter {
    IN("rowsIn"),
    APPLIED("rowsApplied"),
    /** Filtered out, repeated, without effect, or left out by an option. */
    SKIPPED("rowsSkipped"),
    EXPIRED("rowsExpired"),
    MALFORMED("rowsMalformed"),
    /** Applied or expired, and its old or new row was behind the watermark. */
    LATE("rowsLate"),
    /** Applied after one of its windows had closed. */
    CORRECTED("rowsCorrected");

    private final String metric;

    StreamCounter(String metric) {
        this.metric = metric;
    }

    public String metric() {
        return metric;
    }
}
