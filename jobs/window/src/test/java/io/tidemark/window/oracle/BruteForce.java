package io.tidemark.window.oracle;

import io.tidemark.window.oracle.Statement.Cut;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules of a stream, as slowly and plainly as they can be written. It uses nothing of the
 * product.
 */
public final class BruteForce {
    private static final long UNSET = Long.MIN_VALUE / 4;
    private static final long NEVER = Long.MAX_VALUE;

    /** A window, with the lowest watermark that closes it. One without an end is never shown. */
    private record Cutting(
            long startMs, long endMs, long closesAtMs, boolean hasEnd, List<Reading> rows) {}

    private final Statement statement;
    private final Statement.Options options;
    private final Comparator<Reading> order;
    private final Map<Integer, Reading> source = new HashMap<>();
    private final Set<Integer> seenIds = new HashSet<>();

    /** For each place, every interval that a history can reach, with its rows. */
    private final Map<Integer, List<Cutting>> intervals = new TreeMap<>();

    /** For the other kinds: the rows that may still change, and the windows that may not. */
    private final Map<Integer, List<Reading>> live = new TreeMap<>();

    private final Map<Integer, List<Cutting>> finals = new TreeMap<>();

    /** For each place, the rows that the stream has taken, whatever has become of their windows. */
    private final Map<Integer, List<Reading>> taken = new TreeMap<>();

    private final long firstMs;
    private final long lastMs;
    private long clockMs = UNSET;
    private long snapshotMs = UNSET;
    private @Nullable Long stoppedHorizonMs;
    private int expired;

    /** Without {@code keyed}, the stream does not see the ids, and rows can be equal. */
    public BruteForce(Statement statement, List<Write> history, boolean keyed) {
        this.statement = statement;
        this.options = statement.options();
        Comparator<Integer> nullFirst = Comparator.nullsFirst(Comparator.naturalOrder());
        this.order =
                Comparator.comparingLong(Reading::timeMs)
                        .thenComparingInt(row -> keyed ? row.id() : 0)
                        .thenComparing(Reading::value, nullFirst)
                        .thenComparing(Reading::state, nullFirst);
        long[] times =
                history.stream()
                        .map(Write::row)
                        .filter(Objects::nonNull)
                        .mapToLong(Reading::timeMs)
                        .sorted()
                        .toArray();
        this.firstMs = times[0];
        this.lastMs = times[times.length - 1];
    }

    public void write(Write write) {
        if (!write.snapshot()) {
            endSnapshot();
        }
        Reading after = write.row();
        Reading before = after == null ? source.remove(write.id()) : source.put(write.id(), after);
        boolean firstInsert = after != null && seenIds.add(write.id());
        boolean purge =
                after == null
                        && before != null
                        && options.ignoreDeleteAfterMs() != null
                        && watermarkMs() - before.timeMs() > options.ignoreDeleteAfterMs();
        if ((firstInsert || !options.ignoreUpdate())
                && (options.fillHistory() || !write.snapshot())
                && !purge) {
            apply(counts(before) ? before : null, counts(after) ? after : null);
        }
        if (after != null && write.snapshot()) {
            snapshotMs = Math.max(snapshotMs, after.timeMs());
        } else if (after != null) {
            clockMs = Math.max(clockMs, after.timeMs());
        }
        makeFinal();
    }

    public void endSnapshot() {
        clockMs = Math.max(clockMs, snapshotMs);
        makeFinal();
    }

    /** The wall clock of FORCE_WINDOW_CLOSE. */
    public void tick(long wallMs) {
        clockMs = Math.max(clockMs, wallMs);
        makeFinal();
    }

    private boolean counts(@Nullable Reading row) {
        return row != null
                && row.passesWhere()
                && (statement.cut() != Cut.STATE || row.state() != null);
    }

    private void apply(@Nullable Reading before, @Nullable Reading after) {
        if (Objects.equals(before, after)) {
            return;
        }
        List<List<Reading>> losers = takers(before);
        List<List<Reading>> winners = takers(after);
        losers.forEach(rows -> remove(before, rows));
        winners.forEach(rows -> rows.add(after));
        if (!losers.isEmpty()) {
            remove(before, taken.computeIfAbsent(before.place(), place -> new ArrayList<>()));
        }
        if (!winners.isEmpty()) {
            taken.computeIfAbsent(after.place(), place -> new ArrayList<>()).add(after);
        }
        expired += losers.isEmpty() && winners.isEmpty() ? 1 : 0;
    }

    private void remove(Reading gone, List<Reading> rows) {
        rows.stream()
                .filter(row -> order.compare(row, gone) == 0)
                .findFirst()
                .ifPresent(rows::remove);
    }

    /** The lists that a change of a row may still alter. */
    private List<List<Reading>> takers(@Nullable Reading row) {
        if (row == null) {
            return List.of();
        }
        if (!statement.cut().isInterval()) {
            return row.timeMs() < horizonMs()
                    ? List.of()
                    : List.of(live.computeIfAbsent(row.place(), place -> new ArrayList<>()));
        }
        return intervals.computeIfAbsent(row.place(), place -> allIntervals()).stream()
                .filter(
                        window ->
                                window.startMs() <= row.timeMs()
                                        && row.timeMs() < window.endMs()
                                        && window.endMs() > horizonMs())
                .map(Cutting::rows)
                .toList();
    }

    private List<Cutting> allIntervals() {
        List<Cutting> all = new ArrayList<>();
        long roughUnitMs =
                statement.cut() == Cut.INTERVAL
                        ? 1
                        : statement.cut() == Cut.DAYS ? 86_400_000L : 2_629_746_000L;
        long first = Math.floorDiv((firstMs - boundMs(0)) / roughUnitMs - 20, statement.step());
        for (long unit = first * statement.step() + statement.offset();
                boundMs(unit) <= lastMs;
                unit += statement.step()) {
            long endMs = boundMs(unit + statement.size());
            all.add(new Cutting(boundMs(unit), endMs, endMs, true, new ArrayList<>()));
        }
        return all;
    }

    private long boundMs(long unit) {
        if (statement.cut() == Cut.INTERVAL) {
            return unit;
        }
        LocalDate day =
                statement.cut() == Cut.DAYS
                        ? LocalDate.ofEpochDay(unit)
                        : LocalDate.of(1900 + (int) unit / 12, 1 + (int) unit % 12, 1);
        return day.atStartOfDay(Statement.ZONE).toEpochSecond() * 1000;
    }

    private void makeFinal() {
        if (horizonMs() <= UNSET) {
            return;
        }
        live.forEach(
                (place, rows) -> {
                    for (Cutting window : cut(rows)) {
                        if (window.closesAtMs() <= horizonMs()) {
                            finals.computeIfAbsent(place, unused -> new ArrayList<>()).add(window);
                            int gone =
                                    statement.cut() == Cut.COUNT
                                            ? statement.step()
                                            : 1
                                                    + rows.indexOf(
                                                            window.rows()
                                                                    .get(window.rows().size() - 1));
                            rows.subList(0, gone).clear();
                        }
                    }
                });
    }

    private List<Cutting> cut(List<Reading> rows) {
        rows.sort(order);
        List<Cutting> windows = new ArrayList<>();
        int from = 0;
        while (from < rows.size()) {
            if (statement.cut() == Cut.EVENT && !isIn(rows.get(from).state(), 0, 3)) {
                from++;
                continue;
            }
            int to = from + 1;
            while (to < rows.size() && goesOn(rows.get(to - 1), rows.get(to), to - from)) {
                to++;
            }
            Reading last = rows.get(to - 1);
            long endMs = last.timeMs() + (statement.cut() == Cut.SESSION ? statement.size() : 0);
            boolean hasEnd = statement.cut() != Cut.EVENT || isIn(last.state(), 2, 3);
            long closesAtMs =
                    switch (statement.cut()) {
                        case STATE -> to < rows.size() ? rows.get(to).timeMs() : NEVER;
                        case COUNT -> to - from == statement.size() ? endMs + 1 : NEVER;
                        default -> hasEnd ? endMs + 1 : NEVER;
                    };
            windows.add(
                    new Cutting(
                            rows.get(from).timeMs(),
                            endMs,
                            closesAtMs,
                            hasEnd,
                            List.copyOf(rows.subList(from, to))));
            from = statement.cut() == Cut.COUNT ? from + statement.step() : to;
        }
        return windows;
    }

    private boolean goesOn(Reading last, Reading next, int rows) {
        return switch (statement.cut()) {
            case SESSION -> next.timeMs() - last.timeMs() <= statement.size();
            case STATE -> last.state().equals(next.state());
            case EVENT -> !isIn(last.state(), 2, 3);
            default -> rows < statement.size();
        };
    }

    private static boolean isIn(@Nullable Integer state, int one, int other) {
        return state != null && (state == one || state == other);
    }

    private long watermarkMs() {
        return clockMs - options.watermarkDelayMs();
    }

    /** An edit that drops IGNORE EXPIRED 1 and DELETE_MARK. What is final stays so. */
    public void freeNoMore() {
        stoppedHorizonMs = horizonMs();
    }

    private long horizonMs() {
        if (stoppedHorizonMs != null) {
            return stoppedHorizonMs;
        }
        return options.ignoreExpired()
                ? watermarkMs()
                : options.deleteMarkMs() != null ? watermarkMs() - options.deleteMarkMs() : UNSET;
    }

    public int expired() {
        return expired;
    }

    /** The result, with or without the windows that are still open. */
    public List<Line> table(boolean withOpen) {
        return table(window -> withOpen || window.closesAtMs() <= watermarkMs());
    }

    /** The closed windows, and those whose time had passed at another time. */
    public List<Line> tableAt(long timeMs) {
        boolean mayNeverClose = statement.cut() == Cut.STATE || statement.cut() == Cut.COUNT;
        return table(
                window ->
                        window.closesAtMs() <= Math.max(watermarkMs(), timeMs)
                                || (mayNeverClose
                                        && statement.trigger().equals("DEFAULT")
                                        && window.startMs() < timeMs));
    }

    /** The same with {@link Functions#ACROSS_ROWS} for a select list. */
    public List<Line> tableAcrossRows(boolean withOpen) {
        return table(
                window -> withOpen || window.closesAtMs() <= watermarkMs(),
                rows -> Functions.acrossRows(rows, rowsOf(rows.get(0).place())));
    }

    /** All rows of a partition, in their order. */
    public List<Reading> rowsOf(int place) {
        return taken.getOrDefault(place, List.of()).stream().sorted(order).toList();
    }

    private List<Line> table(Predicate<Cutting> shown) {
        return table(shown, rows -> Functions.of(rows, statement.byValues()));
    }

    private List<Line> table(
            Predicate<Cutting> shown, Function<List<Reading>, List<@Nullable Number>> select) {
        List<Line> table = new ArrayList<>();
        for (int place : statement.cut().isInterval() ? intervals.keySet() : live.keySet()) {
            List<Line> lines = new ArrayList<>();
            for (Cutting window : windowsOf(place)) {
                if (window.hasEnd() && shown.test(window)) {
                    int sequence =
                            (int)
                                    lines.stream()
                                            .filter(
                                                    line ->
                                                            statement.keyedByEnd()
                                                                    ? line.endMs() == window.endMs()
                                                                    : line.startMs()
                                                                            == window.startMs())
                                            .count();
                    lines.add(
                            new Line(
                                    place,
                                    window.startMs(),
                                    window.endMs(),
                                    sequence,
                                    select.apply(window.rows().stream().sorted(order).toList())));
                }
            }
            table.addAll(lines);
            for (int i = 1; i < lines.size() && !statement.fill().equals("NONE"); i++) {
                fill(lines.get(i - 1), lines.get(i), table);
            }
        }
        return table;
    }

    private List<Cutting> windowsOf(int place) {
        return statement.cut().isInterval()
                ? intervals.get(place).stream().filter(window -> !window.rows().isEmpty()).toList()
                : Stream.concat(
                                finals.getOrDefault(place, List.of()).stream(),
                                cut(live.get(place)).stream())
                        .toList();
    }

    private void fill(Line previous, Line next, List<Line> table) {
        for (Cutting empty : intervals.get(previous.place())) {
            if (empty.startMs() > previous.startMs() && empty.startMs() < next.startMs()) {
                table.add(
                        Line.filled(
                                previous.place(),
                                empty.startMs(),
                                empty.endMs(),
                                statement.fill(),
                                previous,
                                next,
                                previous.values().size()));
            }
        }
    }

    /** The starts of the windows that have rows and are not closed. */
    public List<Long> openStartsMs() {
        return Stream.concat(intervals.keySet().stream(), live.keySet().stream())
                .flatMap(place -> windowsOf(place).stream())
                .filter(window -> window.closesAtMs() > watermarkMs())
                .map(Cutting::startMs)
                .toList();
    }
}
