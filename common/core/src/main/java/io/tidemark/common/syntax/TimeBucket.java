package io.tidemark.common.syntax;

import static java.util.stream.Collectors.toSet;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The periods of {@code date_trunc} and {@code time_bucket}. They are PostgreSQL's and
 * TimescaleDB's: weeks start on Mondays, and buckets count from 2000-01-03, or months from
 * 2000-01-01.
 *
 * @param offset from 1970-01-01, or for months from January 1900, to the start of a period
 * @param local whether an instant is cut in the session's time zone, and not in UTC
 */
public record TimeBucket(IntervalLength size, IntervalLength offset, boolean local)
        implements Serializable {
    public static final String DATE_TRUNC = "date_trunc";
    public static final String TIME_BUCKET = "time_bucket";

    private static final long FIRST_MONDAY_MS = LocalDate.of(2000, 1, 3).toEpochDay() * 86_400_000L;
    private static final int MONTHS_TO_2000 = 1_200;
    private static final Pattern LENGTH = Pattern.compile("(\\d{1,6}) *([a-z]+?)s?");
    private static final Map<String, IntervalLength> UNITS =
            Map.of(
                    "millisecond", IntervalLength.ofMs(1),
                    "second", IntervalLength.ofMs(1_000),
                    "minute", IntervalLength.ofMs(60_000),
                    "hour", IntervalLength.ofMs(3_600_000),
                    "day", new IntervalLength(1, IntervalLength.Unit.DAY),
                    "week", new IntervalLength(7, IntervalLength.Unit.DAY),
                    "month", new IntervalLength(1, IntervalLength.Unit.MONTH),
                    "quarter", new IntervalLength(3, IntervalLength.Unit.MONTH),
                    "year", new IntervalLength(12, IntervalLength.Unit.MONTH));

    /** Takes a function's name and its first argument. Empty if that is no unit or length. */
    public static Optional<TimeBucket> of(String function, String period) {
        boolean truncates = function.equalsIgnoreCase(DATE_TRUNC);
        return lengthOf(truncates ? "1 " + period : period)
                .filter(size -> size.amount() > 0)
                .map(
                        size ->
                                size.months() > 0
                                        ? new TimeBucket(
                                                size,
                                                new IntervalLength(
                                                        MONTHS_TO_2000 % size.months(),
                                                        IntervalLength.Unit.MONTH),
                                                truncates)
                                        : new TimeBucket(
                                                truncates
                                                        ? size
                                                        : IntervalLength.ofMs(size.fixedMs()),
                                                IntervalLength.ofMs(
                                                        FIRST_MONDAY_MS % size.fixedMs()),
                                                truncates));
    }

    /** What a function's first argument must be, for errors. */
    public static String usage(String function) {
        return function.equalsIgnoreCase(DATE_TRUNC)
                ? "date_trunc takes a unit in quotes and a timestamp or a date, as in"
                        + " date_trunc('day', ts). The units are millisecond, second, minute, hour,"
                        + " day, week, month, quarter and year."
                : "time_bucket takes one length of time and a timestamp or a date, as in"
                        + " time_bucket(INTERVAL '15' MINUTE, ts).";
    }

    /** Reads a text such as "15 minutes". */
    static Optional<IntervalLength> lengthOf(String text) {
        Matcher parts = LENGTH.matcher(text.strip().toLowerCase(Locale.ROOT));
        return parts.matches()
                ? Optional.ofNullable(
                                UNITS.get(
                                        parts.group(2)
                                                .replaceFirst("^min$", "minute")
                                                .replaceFirst("^sec$", "second")))
                        .map(
                                unit ->
                                        new IntervalLength(
                                                unit.amount() * Long.parseLong(parts.group(1)),
                                                unit.unit()))
                : Optional.empty();
    }

    /**
     * The text of {@code INTERVAL '15' MINUTE}, {@code INTERVAL '15 minutes'} or {@code '15
     * minutes'}.
     */
    static Optional<String> textOf(List<Token> interval) {
        List<Token> rest =
                interval.subList(interval.get(0).is("INTERVAL") ? 1 : 0, interval.size());
        boolean hasPrecision = rest.size() == 5 && rest.get(2).is("(");
        return !rest.isEmpty()
                        && rest.get(0).kind() == Token.Kind.STRING
                        && (rest.size() <= 2 || hasPrecision)
                ? Optional.of(
                        rest.get(0).value() + (rest.size() > 1 ? " " + rest.get(1).value() : ""))
                : Optional.empty();
    }

    /**
     * Spells the length in each call of {@code time_bucket} as a text, since Flink's parser takes
     * only some intervals.
     */
    public static List<Token> withLengthsAsTexts(List<Token> tokens) {
        List<Token> rewritten = new ArrayList<>();
        for (TokenCursor cursor = new TokenCursor(tokens); !cursor.atEnd(); ) {
            if (!cursor.sees(TIME_BUCKET, "(", "INTERVAL")) {
                rewritten.add(cursor.next());
                continue;
            }
            rewritten.addAll(List.of(cursor.next(), cursor.next()));
            List<Token> length = cursor.until(at -> at.sees(",") || at.sees(")"));
            rewritten.addAll(
                    textOf(length)
                            .map(
                                    text ->
                                            List.of(
                                                    new Token(
                                                            Token.Kind.STRING,
                                                            text,
                                                            length.get(0).position(),
                                                            false)))
                            .orElse(length));
        }
        return rewritten;
    }

    /** The start of the period that holds a time of the wall clock. */
    public LocalDateTime floor(LocalDateTime time) {
        if (size.months() > 0) {
            long months = (time.getYear() - 1900L) * 12 + time.getMonthValue() - 1;
            return LocalDateTime.of(1900, 1, 1, 0, 0)
                    .plusMonths(months - Math.floorMod(months - offset.months(), size.months()));
        }
        long ms = time.toInstant(ZoneOffset.UTC).toEpochMilli();
        return LocalDateTime.ofInstant(
                Instant.ofEpochMilli(ms - Math.floorMod(ms - offset.fixedMs(), size.fixedMs())),
                ZoneOffset.UTC);
    }

    /** The same for an instant. An hour that daylight saving repeats is two periods. */
    public Instant floor(Instant time, ZoneId session) {
        ZoneId zone = local ? session : ZoneOffset.UTC;
        ZoneOffset now = zone.getRules().getOffset(time);
        LocalDateTime start = floor(LocalDateTime.ofInstant(time, now));
        return size.unit() == IntervalLength.Unit.MILLISECOND
                ? start.toInstant(now)
                : start.atZone(zone).toInstant();
    }

    /**
     * The windows that are these periods. Empty if a stream cannot cut instants so in this zone.
     */
    public Optional<WindowClause.Interval> windows(boolean ofInstants, ZoneId session) {
        boolean shifted = ofInstants && !session.normalized().equals(ZoneOffset.UTC);
        if (!shifted || local == (size.unit() != IntervalLength.Unit.MILLISECOND)) {
            return Optional.of(new WindowClause.Interval(size, offset, size, null));
        }
        Set<Long> shiftsMs =
                offsetsOf(session)
                        .map(
                                shift ->
                                        Math.floorMod(
                                                -1_000L * shift.getTotalSeconds(),
                                                size.shortestMs()))
                        .collect(toSet());
        return local && shiftsMs.size() == 1
                ? Optional.of(
                        new WindowClause.Interval(
                                size, IntervalLength.ofMs(shiftsMs.iterator().next()), size, null))
                : Optional.empty();
    }

    /** Those that the zone has had since 1970. */
    private static Stream<ZoneOffset> offsetsOf(ZoneId zone) {
        return Stream.concat(
                Stream.of(zone.getRules().getOffset(Instant.EPOCH)),
                zone.getRules().getTransitions().stream()
                        .filter(change -> change.getInstant().isAfter(Instant.EPOCH))
                        .map(ZoneOffsetTransition::getOffsetAfter));
    }
}
