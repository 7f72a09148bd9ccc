package io.tidemark.merge.clickhouse;

import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Staged dates and timestamps, which are ISO text with a space, and with a Z if they are instants.
 */
final class StagedTimes {
    private static final DateTimeFormatter NANOS =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSSSSS", Locale.ROOT);

    private StagedTimes() {}

    static LocalDateTime local(String text) {
        String bare = text.endsWith("Z") ? text.substring(0, text.length() - 1) : text;
        return bare.indexOf(':') < 0
                ? LocalDate.parse(bare).atStartOfDay()
                : LocalDateTime.parse(bare.replace(' ', 'T'));
    }

    /** A time without a zone is one on the column's own wall clock, and must exist there. */
    static Instant instant(String text, ZoneId zone) {
        LocalDateTime local = local(text);
        if (text.endsWith("Z")) {
            return local.toInstant(ZoneOffset.UTC);
        } else if (zone.getRules().getValidOffsets(local).isEmpty()) {
            throw new IllegalArgumentException();
        }
        return local.atZone(zone).toInstant();
    }

    /** With all digits of its type, so that such strings sort as their times do. */
    static String atFullWidth(String text, LogicalType declared) {
        int digits = LogicalTypeChecks.getPrecision(declared);
        String full = NANOS.format(local(text));
        return full.substring(0, full.length() - 9 + (digits == 0 ? -1 : digits));
    }

    static String ofMicros(long micros) {
        return NANOS.format(Instant.EPOCH.plus(micros, ChronoUnit.MICROS).atOffset(ZoneOffset.UTC))
                + "Z";
    }

    /** Of a column that holds microseconds: ticks, or on an old server text. */
    static long toMicros(Object stored) {
        return stored instanceof BigInteger ticks
                ? ticks.longValue()
                : ChronoUnit.MICROS.between(LocalDate.EPOCH.atStartOfDay(), local((String) stored));
    }
}
