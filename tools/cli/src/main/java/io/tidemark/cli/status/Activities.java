package io.tidemark.cli.status;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Words what jobs are busy with, from one sample of their figures after the other. */
public final class Activities {
    /**
     * A shorter time gives no rate worth showing, and a scan that is over by then needs no line.
     */
    private static final long SHORTEST_MS = 500;

    private record Start(long timeMs, long count) {}

    private final Map<List<String>, Start> starts = new HashMap<>();

    /** Each scan with its rows, rate and time left. {@code job} starts each line. */
    public List<String> scans(String job, JobFigures figures, long nowMs) {
        List<String> lines = new ArrayList<>();
        for (TableReport table : figures.tables()) {
            List<String> key = List.of(job, table.name());
            if (!table.scanning()) {
                starts.remove(key);
                continue;
            }
            String read = Amounts.count(table.rowsRead(), "row") + table.ofAbout();
            pace(
                            key,
                            table.rowsRead(),
                            table.hasEstimate() ? table.rowsExpected() - table.rowsRead() : 0,
                            nowMs)
                    .ifPresent(
                            pace ->
                                    lines.add(
                                            "%s: scanning '%s': %s%s"
                                                    .formatted(job, table.name(), read, pace)));
        }
        return lines;
    }

    /** The same, or for a job that scans nothing, how far it has read. */
    public List<String> all(String job, JobFigures figures, long nowMs) {
        List<String> scans = scans(job, figures, nowMs);
        long read = requireNonNullElse(figures.changesRead(), 0L);
        if (read == 0 || figures.tables().stream().anyMatch(TableReport::scanning)) {
            return scans;
        }
        long unread = requireNonNullElse(figures.unread(), 0L);
        return pace(List.of(job), read, unread, nowMs).stream()
                .map(
                        pace ->
                                "%s: %s read%s"
                                        .formatted(
                                                job,
                                                Amounts.count(read, "change"),
                                                figures.catchingUp()
                                                        ? ", and working through them"
                                                        : unread > 0 ? pace : ""))
                .toList();
    }

    private Optional<String> pace(List<String> key, long done, long left, long nowMs) {
        Start start =
                starts.compute(
                        key,
                        (unused, known) ->
                                known == null || known.count > done
                                        ? new Start(nowMs, done)
                                        : known);
        long elapsedMs = nowMs - requireNonNull(start).timeMs;
        if (elapsedMs < SHORTEST_MS) {
            return Optional.empty();
        }
        long perSecond = (done - start.count) * 1_000 / elapsedMs;
        return Optional.of(
                perSecond == 0
                        ? ""
                        : ", %s/s%s"
                                .formatted(
                                        Amounts.count(perSecond),
                                        left > 0
                                                ? ", "
                                                        + Amounts.time(
                                                                (left / perSecond + 1) * 1_000)
                                                        + " left"
                                                : ""));
    }
}
