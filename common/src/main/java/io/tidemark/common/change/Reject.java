package io.tidemark.common.change;

import org.jspecify.annotations.Nullable;

/**
 * A record that was not applied, and why.
 *
 * @param record the whole record as text
 */
public record Reject(
        Reason reason,
        String table,
        @Nullable String stream,
        @Nullable String position,
        String detail,
        String record)
        implements Event {
    /** Written in lower case to the rejects. */
    public enum Reason {
        MALFORMED,
        EXPIRED,
        REFUSED
    }

    public static Reject malformed(String table, Origin origin, String detail, String record) {
        return new Reject(Reason.MALFORMED, table, null, origin.position(), detail, record);
    }
}
