package io.tidemark.window.oracle;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * The free parts of a {@code CREATE STREAM}. Its select list is that of {@link Functions}.
 *
 * @param size in days or months for those kinds; else in milliseconds, or rows
 * @param byValues whether it also has the functions that need all of a window's values
 */
public record Statement(
        Cut cut,
        int size,
        int step,
        int offset,
        String fill,
        String trigger,
        Options options,
        boolean keyedByEnd,
        boolean byValues) {
    public static final ZoneId ZONE = ZoneId.of("Europe/Berlin");

    /** The kinds of window. Days and months are those of {@link #ZONE}. */
    public enum Cut {
        INTERVAL,
        DAYS,
        MONTHS,
        SESSION,
        STATE,
        EVENT,
        COUNT;

        public boolean isInterval() {
            return this == INTERVAL || this == DAYS || this == MONTHS;
        }

        /** The time between two stamps that a history can use. */
        public long tickMs() {
            return this == DAYS ? 11 * 3_600_000L : this == MONTHS ? 12 * 86_400_000L : 1;
        }

        /** Where a history starts: before 1970, or before a change to summer time. */
        public long firstMs() {
            return this == DAYS || this == MONTHS
                    ? Instant.parse("1985-03-20T00:00:00Z").toEpochMilli()
                    : -20;
        }
    }

    /** A null time is not given. */
    public record Options(
            long watermarkDelayMs,
            boolean ignoreExpired,
            @Nullable Long deleteMarkMs,
            @Nullable Long ignoreDeleteAfterMs,
            boolean ignoreUpdate,
            boolean fillHistory) {}

    /**
     * A row right on the horizon can make a state window final, ahead of another of its time or
     * not.
     */
    public boolean dependsOnOrderOfKeys() {
        return cut == Cut.STATE && (options.ignoreExpired() || options.deleteMarkMs() != null);
    }

    /** The same with neither IGNORE EXPIRED 1 nor DELETE_MARK. */
    public Statement keepingState() {
        return with(
                new Options(
                        options.watermarkDelayMs(),
                        false,
                        null,
                        options.ignoreDeleteAfterMs(),
                        options.ignoreUpdate(),
                        options.fillHistory()));
    }

    public Statement with(Options other) {
        return new Statement(cut, size, step, offset, fill, trigger, other, keyedByEnd, byValues);
    }

    public static Statement random(Cut cut, Random random) {
        int size = 1 + random.nextInt(cut == Cut.SESSION ? 3 : 7);
        long tickMs = cut.tickMs();
        int retention = random.nextInt(4);
        Options options =
                new Options(
                        tickMs * random.nextInt(3) * random.nextInt(4),
                        retention == 0,
                        retention == 1 ? random.nextInt(8) * tickMs : null,
                        random.nextInt(5) == 0 ? random.nextInt(5) * tickMs : null,
                        random.nextInt(8) == 0,
                        random.nextInt(6) > 0);
        List<String> fills = List.of("NONE", "NULL", "PREV", "NEXT", "LINEAR", "VALUE");
        List<String> triggers =
                List.of("AT_ONCE", "WINDOW_CLOSE", "MAX_DELAY", "FORCE_WINDOW_CLOSE");
        return new Statement(
                cut,
                size,
                random.nextBoolean() ? size : 1 + random.nextInt(size),
                random.nextInt(size),
                cut.isInterval() && random.nextBoolean()
                        ? fills.get(random.nextInt(fills.size()))
                        : "NONE",
                triggers.get(random.nextInt(triggers.size())),
                options,
                !cut.isInterval() && random.nextInt(3) == 0,
                random.nextInt(3) == 0);
    }
}
