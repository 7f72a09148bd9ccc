package io.tidemark.bench.speed.window;

import static io.tidemark.bench.speed.window.OurWindows.CORRECTED;

import io.tidemark.bench.speed.race.Contestant;
import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.Standing;
import io.tidemark.bench.speed.race.Target;
import io.tidemark.bench.speed.race.Track;
import io.tidemark.bench.speed.workload.Playback;
import io.tidemark.bench.speed.workload.RowTable;
import io.tidemark.bench.speed.workload.StockTables;
import io.tidemark.bench.speed.workload.Workload;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * The window job against stock Flink SQL, and against itself on more of everything.
 *
 * <ul>
 *   <li>{@code changes}: a stream with {@code AT_ONCE}, at parallelism 1 and 2. The peers are
 *       {@code GROUP BY} on the floored time, a legacy window with late firing, and the bare
 *       shuffle.
 *   <li>{@code keys}: the same with the key index, against {@code GROUP BY} with {@code
 *       table.exec.source.cdc-events-duplicate}.
 *   <li>{@code append}: {@code WINDOW_CLOSE} with {@code IGNORE EXPIRED 1}, on inserts alone,
 *       against {@code TUMBLE}, and {@code HOP} over 5 minutes, both in two phases.
 *   <li>{@code skew}: half the inserts from the day before; 90% for one meter; a meter for every
 *       two changes. Each is against {@code GROUP BY}.
 *   <li>{@code growth}: ten times the changes, denser, from more meters or for longer, against the
 *       usual size.
 * </ul>
 *
 * <p>The window job shuffles and stores every row, to find the next maximum after a delete, while
 * {@code TUMBLE} and {@code HOP} aggregate ahead of their shuffle. Sending our rows through the
 * shuffle in batches gains nothing measurable.
 */
public record WindowRaces(Track track) {
    private static final String GROUP_BY = "stock GROUP BY";
    private static final Target TEN_TIMES = Target.atLeast(10);

    public void changingRows() throws Exception {
        List<Standing> all =
                track.race(
                        "10% changes",
                        Contestant.ours(size -> CORRECTED.run(Workload.changing(size))),
                        peer(GROUP_BY, StockWindows.GROUP_BY, Workload::changing),
                        peer("stock late firing", StockWindows.LATE_FIRING, Workload::changing),
                        Contestant.peer("bare shuffle", size -> shuffle(Workload.changing(size))),
                        Contestant.ours(
                                "parallelism 2",
                                size -> CORRECTED.atParallelism(2).run(Workload.changing(size))));
        Standing ours = all.get(0);
        Standing stock = fastestRight(all.subList(1, 3));
        track.scoreboard().compare(ours, stock, TEN_TIMES);
        track.scoreboard().compare(ours, all.get(3), Target.atLeast(0.5));
        track.scoreboard()
                .note("Parallelism 2", "parallelism 1", all.get(4).rate() / ours.rate(), null);
        compareState("State on disk", ours, stock);
    }

    public void matchedByKey() throws Exception {
        List<Standing> both =
                track.race(
                        "10% changes, matched by key",
                        Contestant.ours(size -> CORRECTED.byKey().run(Workload.changing(size))),
                        peer(GROUP_BY, StockWindows.GROUP_BY.byKey(), Workload::changing));
        track.scoreboard().compare(both.get(0), both.get(1), Target.atLeast(6));
        compareState("State on disk, matched by key", both.get(0), both.get(1));
    }

    private static Contestant peer(String name, StockWindows plan, IntFunction<Workload> workload) {
        return Contestant.peer(name, size -> plan.run(workload.apply(size)));
    }

    private static Standing fastestRight(List<Standing> peers) {
        return Collections.max(
                peers,
                Comparator.comparing((Standing peer) -> peer.wrong() == 0)
                        .thenComparingDouble(Standing::rate));
    }

    /** Both hold the same rows. */
    private void compareState(String measure, Standing ours, Standing stock) {
        double ratio = ours.median(Lap::stateBytes) / stock.median(Lap::stateBytes);
        track.scoreboard().note(measure, stock.name(), ratio, Target.atMost(1.0 / 3));
    }

    public void appendOnly() throws Exception {
        appendOnly("TUMBLE", StockWindows.TUMBLE);
        appendOnly("HOP", StockWindows.HOP);
    }

    private void appendOnly(String function, StockWindows stock) throws Exception {
        OurWindows ours = OurWindows.finalOnClose(stock.windowMinutes());
        track.duel(
                "Append-only, " + stock.windowMinutes() + " min windows",
                Contestant.ours(size -> ours.run(Workload.appendOnly(size))),
                peer("stock " + function, stock, Workload::appendOnly),
                Target.atLeast(1));
    }

    public void skewed() throws Exception {
        skewed("A day's back-fill", Workload::backFill, null);
        skewed("One hot key", Workload::hotKey, null);
        skewed(
                String.format(Locale.ROOT, "%,d keys", track.changes() / 2),
                Workload::manyKeys,
                Target.atLeast(3));
    }

    private void skewed(String title, IntFunction<Workload> workload, @Nullable Target target)
            throws Exception {
        track.duel(
                title,
                Contestant.ours(size -> CORRECTED.run(workload.apply(size))),
                peer(GROUP_BY, StockWindows.GROUP_BY, workload),
                target);
    }

    /** Each has ten times the changes: as denser readings, as more meters, or as a longer time. */
    public void tenTimes() throws Exception {
        List<Standing> all =
                track.race(
                        "Ten times",
                        grown("the usual size", Workload::changing),
                        grown(
                                "the input",
                                size -> Workload.changing(10 * size, Workload.METERS, 100)),
                        grown(
                                "the keys",
                                size -> Workload.changing(10 * size, 10 * Workload.METERS, 1_000)),
                        grown("the history", size -> Workload.changing(10 * size)));
        for (Standing grown : all.subList(1, all.size())) {
            String measure = grown.name().replace("Tidemark,", "Ten times");
            double ratio = grown.rate() / all.get(0).rate();
            track.scoreboard().note(measure, "the usual size", ratio, Target.atLeast(0.8));
        }
    }

    private static Contestant grown(String what, IntFunction<Workload> workload) {
        return Contestant.ours(what, size -> CORRECTED.run(workload.apply(size)));
    }

    /** Stock Flink sends the rows to their meter's subtask, and only checks them there. */
    private static Lap shuffle(Workload workload) throws Exception {
        RowTable copy = new RowTable(workload);
        StockTables.writeTo(copy);
        try (Playback playback = Playback.of(workload);
                FlinkJob job =
                        FlinkJob.ofStock(
                                environment ->
                                        StockTables.write(
                                                StockTables.read(environment)
                                                        .keyBy(row -> row.getInt(1), Types.INT)),
                                Map.of())) {
            return playback.lapOf(job).withWrong(copy.wrong());
        }
    }
}
