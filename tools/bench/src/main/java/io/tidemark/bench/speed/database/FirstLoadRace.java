package io.tidemark.bench.speed.database;

import static java.util.Objects.requireNonNull;

import io.tidemark.bench.speed.kafka.Broker;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.Standing;
import io.tidemark.bench.speed.race.Target;
import io.tidemark.bench.speed.race.TimedProcess;
import io.tidemark.bench.speed.race.Track;
import io.tidemark.bench.support.Figures;
import io.tidemark.cli.local.WorkFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's first load and a burst of changes, by whole processes with default settings: from the
 * start of the command until the target is right.
 *
 * <ul>
 *   <li>{@code first-load}: {@code bin/tidemark run} gives count and max for each of 50 cities and
 *       56 hours, as one script and as four jobs, beside {@link StockPipeline}. The burst updates a
 *       tenth of the rows and deletes a fiftieth, and its time starts when its {@code UPDATE} has
 *       committed. The target is compared with PostgreSQL's own {@code GROUP BY} five times a
 *       second.
 *   <li>{@code large-load}: one script on ten times the rows, beside itself at the usual size.
 *   <li>{@code idle}: the CPU time of four jobs in one process over 20 s, from 20 s after their
 *       last change.
 * </ul>
 *
 * <p>Where the time goes, on two cores:
 *
 * <ul>
 *   <li>One script keeps both busy. With uuid keys, PostgreSQL itself takes about 8 CPU seconds to
 *       read the rows in key order. With rising ids, the JIT compilers take over a quarter of our
 *       CPU time, the key index a sixth to a fifth, and planning an eighth.
 *   <li>{@code verify} spends two thirds of its CPU time on planning and the JIT compilers, with
 *       rising ids.
 *   <li>The burst pays a random read of a page for each change of a uuid key.
 *   <li>Four jobs write each row as JSON twice and read it twice, sort it once, and start four
 *       times. The broker shares their cores.
 *   <li>With ten times the rows, RocksDB's compactions take a quarter of the CPU, and the state no
 *       longer fits its cache.
 * </ul>
 */
public record FirstLoadRace(Track track, Broker broker, Postgres postgres) {
    private static final Duration SETTLING = Duration.ofSeconds(20);
    private static final Duration IDLING = Duration.ofSeconds(20);

    enum Entrant {
        ONE_SCRIPT("Tidemark, one script"),
        FOUR_JOBS("Tidemark, four jobs"),
        STOCK("stock pipeline");

        private final String title;

        Entrant(String title) {
            this.title = title;
        }
    }

    /** What else is measured, once the target is right. */
    enum Sequel {
        NONE,
        VERIFY,
        IDLE
    }

    record Outcome(Entrant entrant, Lap load, Lap burst, @Nullable Lap sequel) {
        Lap whole() {
            return load.plus(burst);
        }
    }

    public void withRisingIds() throws Exception {
        run(LoadedTable.Keys.RISING);
    }

    public void withUuidKeys() throws Exception {
        run(LoadedTable.Keys.UUID);
    }

    private void run(LoadedTable.Keys keys) throws Exception {
        List<Outcome> all = new ArrayList<>();
        for (int round = 0; round < track.rounds(); round++) {
            for (Entrant entrant : Entrant.values()) {
                Sequel sequel = entrant == Entrant.ONE_SCRIPT ? Sequel.VERIFY : Sequel.NONE;
                all.add(lap(entrant, keys, track.changes(), sequel));
            }
        }
        score(keys.title, all);
    }

    private void score(String keys, List<Outcome> all) {
        Map<Entrant, Standing> loads = standings("First load, " + keys, all, Outcome::load);
        Map<Entrant, Standing> bursts = standings("Burst, " + keys, all, Outcome::burst);
        Map<Entrant, Standing> wholes =
                standings("First load and burst, " + keys, all, Outcome::whole);
        compare(wholes, Entrant.ONE_SCRIPT, 4);
        compare(wholes, Entrant.FOUR_JOBS, 2);
        compare(bursts, Entrant.ONE_SCRIPT, 1.5);
        Standing verify =
                requireNonNull(
                        standings("verify, " + keys, all, Outcome::sequel).get(Entrant.ONE_SCRIPT));
        track.scoreboard()
                .note(
                        verify.race(),
                        "the first load",
                        verify.rate() / requireNonNull(loads.get(Entrant.ONE_SCRIPT)).rate(),
                        Target.atLeast(2));
    }

    /** One script on ten times the rows, in the same heap. */
    public void tenTimes() throws Exception {
        List<Standing> both = new ArrayList<>();
        for (int times : List.of(1, 10)) {
            List<Outcome> all = new ArrayList<>();
            for (int round = 0; round < track.rounds(); round++) {
                all.add(
                        lap(
                                Entrant.ONE_SCRIPT,
                                LoadedTable.Keys.UUID,
                                times * track.changes(),
                                Sequel.NONE));
            }
            both.addAll(
                    standings(
                                    "First load and burst, " + times + " times the rows",
                                    all,
                                    Outcome::whole)
                            .values());
        }
        track.scoreboard()
                .note(
                        both.get(1).race(),
                        "the usual size",
                        both.get(1).rate() / both.get(0).rate(),
                        Target.atLeast(0.7));
    }

    /** The processor time of four jobs that have nothing to do. */
    public void idle() throws Exception {
        List<Lap> laps = new ArrayList<>();
        for (int round = 0; round < track.rounds(); round++) {
            laps.add(
                    requireNonNull(
                            lap(
                                            Entrant.FOUR_JOBS,
                                            LoadedTable.Keys.UUID,
                                            track.changes() / 100 + 50,
                                            Sequel.IDLE)
                                    .sequel()));
        }
        track.scoreboard()
                .note(
                        "Four idle jobs, % of a core",
                        "",
                        Figures.median(laps, idle -> 100 * idle.cpuSeconds() / idle.seconds()),
                        Target.atMost(5));
    }

    private Map<Entrant, Standing> standings(
            String title, List<Outcome> all, Function<Outcome, @Nullable Lap> part) {
        Map<Entrant, Standing> standings = new EnumMap<>(Entrant.class);
        for (Outcome outcome : all) {
            Lap lap = part.apply(outcome);
            if (lap != null) {
                standings
                        .computeIfAbsent(
                                outcome.entrant(),
                                entrant ->
                                        new Standing(
                                                title,
                                                entrant.title,
                                                entrant != Entrant.STOCK,
                                                new ArrayList<>()))
                        .laps()
                        .add(lap);
            }
        }
        track.scoreboard().add(List.copyOf(standings.values()));
        return standings;
    }

    private void compare(Map<Entrant, Standing> standings, Entrant entrant, double target) {
        Standing ours = requireNonNull(standings.get(entrant));
        Standing stock = requireNonNull(standings.get(Entrant.STOCK));
        track.scoreboard()
                .note(
                        ours.race() + ours.name().replace("Tidemark", ""),
                        stock.name(),
                        ours.rate() / stock.rate(),
                        Target.atLeast(target));
    }

    Outcome lap(Entrant entrant, LoadedTable.Keys keys, int rows, Sequel sequel) throws Exception {
        TimedProcess.buildTidemark();
        try (Postgres.Scratch database = postgres.newDatabase();
                WorkFolder work = WorkFolder.temporary()) {
            LoadedTable table = new LoadedTable(database, keys, rows);
            table.create();
            LoadScripts scripts = new LoadScripts(table);
            List<String> files =
                    scripts.save(
                            switch (entrant) {
                                case ONE_SCRIPT -> scripts.oneScript();
                                case FOUR_JOBS -> scripts.fourJobs(broker);
                                case STOCK -> List.of(StockPipeline.script(table));
                            },
                            work.path());
            Lap load;
            Lap burst;
            Lap after = null;
            try (TimedProcess jobs =
                    entrant == Entrant.STOCK
                            ? TimedProcess.java(work.path(), StockPipeline.class, files.get(0))
                            : command("run", files, work.path())) {
                load = jobs.lapUntilRight(rows, table::wrongAfterLoad);
                table.updateATenth();
                Lap committed = jobs.lap(0);
                table.deleteAFiftieth();
                burst =
                        jobs.lapUntilRight(table.burstChanges(), table::wrongAfterBurst)
                                .since(committed);
                if (sequel == Sequel.IDLE) {
                    LockSupport.parkNanos(SETTLING.toNanos());
                    Lap settled = jobs.lap(0);
                    LockSupport.parkNanos(IDLING.toNanos());
                    after = jobs.lap(0).since(settled);
                }
            }
            if (sequel == Sequel.VERIFY) {
                try (TimedProcess verify = command("verify", files, work.path())) {
                    after = verify.lapUntilEnd(rows - rows / 50);
                }
            }
            System.err.printf(
                    Locale.ROOT,
                    "%,d rows, %s: %s, load %.1f s, burst %.1f s, %.1f CPU s, %d wrong%n",
                    rows,
                    keys.title,
                    entrant.title,
                    load.seconds(),
                    burst.seconds(),
                    load.plus(burst).cpuSeconds(),
                    load.plus(burst).wrong());
            return new Outcome(entrant, load, burst, after);
        }
    }

    private static TimedProcess command(String name, List<String> files, Path folder)
            throws IOException {
        return TimedProcess.tidemark(
                folder, Stream.concat(Stream.of(name), files.stream()).toList());
    }
}
