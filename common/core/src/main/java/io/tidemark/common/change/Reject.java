package io.tidemark.common.change;

import java.util.Locale;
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
    /** Ends the detail of one whose row has been applied all the same. */
    public static final String WENT_ON = ". The row went on with NULL there";

    /** Why a record was not applied. */
    public enum Reason {
        MALFORMED,
        EXPIRED,
        REFUSED;

        /** As rejects and metrics spell it. */
        public String text() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Reject malformed(String table, Origin origin, String detail, String record) {
        return new Reject(Reason.MALFORMED, table, null, origin.position(), detail, record);
    }
}
