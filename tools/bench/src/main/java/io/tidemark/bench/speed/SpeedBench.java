package io.tidemark.bench.speed;

import io.tidemark.bench.speed.database.CaptureRace;
import io.tidemark.bench.speed.database.CounterRace;
import io.tidemark.bench.speed.database.FirstLoadRace;
import io.tidemark.bench.speed.database.JoinRace;
import io.tidemark.bench.speed.database.Latency;
import io.tidemark.bench.speed.database.MergeRace;
import io.tidemark.bench.speed.database.MirrorRace;
import io.tidemark.bench.speed.database.PipelineRace;
import io.tidemark.bench.speed.kafka.KafkaRace;
import io.tidemark.bench.speed.kafka.MessageRace;
import io.tidemark.bench.speed.race.Scoreboard;
import io.tidemark.bench.speed.race.Track;
import io.tidemark.bench.speed.window.Restore;
import io.tidemark.bench.speed.window.SqlRaces;
import io.tidemark.bench.speed.window.WindowRaces;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs the races, and prints the standings and how they compare with the targets. */
public record SpeedBench(int changes, int rounds, boolean quick) {
    /** In the order in which they run. */
    public enum Race {
        FIRST_LOAD,
        LARGE_LOAD,
        IDLE,
        CHANGES,
        KEYS,
        APPEND,
        SKEW,
        STANDARD,
        JOIN,
        COUNTER,
        MIRROR,
        TABLES,
        GROWTH,
        RESTORE,
        MESSAGES,
        KAFKA,
        MERGE,
        PIPELINE,
        LATENCY,
        CDC,
        STARTUP
    }

    /** Those that a quick run has no time for. */
    public static final Set<Race> SLOW =
            Set.of(
                    Race.LARGE_LOAD,
                    Race.IDLE,
                    Race.STANDARD,
                    Race.JOIN,
                    Race.COUNTER,
                    Race.MIRROR,
                    Race.TABLES,
                    Race.GROWTH);

    /** Gives whether every result of Tidemark was right. */
    public boolean run(Set<Race> races, @Nullable Path json) throws Exception {
        Track track = new Track(changes, rounds, new Scoreboard());
        try (RaceServers servers = new RaceServers()) {
            for (Race race : EnumSet.copyOf(races)) {
                run(race, track, servers);
            }
        } finally {
            // A race that fails must not take an hour of others with it.
            report(track.scoreboard(), json);
        }
        return track.scoreboard().areOursRight();
    }

    private void report(Scoreboard scoreboard, @Nullable Path json) throws IOException {
        System.out.printf(
                Locale.ROOT,
                "%,d changes, median of %d, %d cores, a heap of at most %,d MiB%n%n",
                changes,
                rounds,
                Runtime.getRuntime().availableProcessors(),
                Runtime.getRuntime().maxMemory() >> 20);
        scoreboard.print(System.out);
        if (json != null) {
            Files.writeString(json, scoreboard.toJson());
        }
    }

    private void run(Race race, Track track, RaceServers servers) throws Exception {
        switch (race) {
            case FIRST_LOAD -> {
                FirstLoadRace load = new FirstLoadRace(track, servers.topics(), servers.postgres());
                load.withUuidKeys();
                if (!quick) {
                    load.withRisingIds();
                }
            }
            case LARGE_LOAD ->
                    new FirstLoadRace(track, servers.topics(), servers.postgres()).tenTimes();
            case IDLE -> new FirstLoadRace(track, servers.topics(), servers.postgres()).idle();
            case CHANGES -> new WindowRaces(track).changingRows();
            case KEYS -> new WindowRaces(track).matchedByKey();
            case APPEND -> new WindowRaces(track).appendOnly();
            case SKEW -> new WindowRaces(track).skewed();
            case STANDARD -> new SqlRaces(track).standardWindows();
            case JOIN -> {
                new SqlRaces(track).join();
                new JoinRace(track, servers.postgres()).run();
            }
            case COUNTER -> new CounterRace(track, servers.postgres()).run();
            case MIRROR -> new MirrorRace(track, servers.postgres()).firstLoad();
            case TABLES -> new MirrorRace(track, servers.postgres()).manyTables();
            case GROWTH -> new WindowRaces(track).tenTimes();
            case RESTORE -> new Restore(track).run();
            case MESSAGES -> new MessageRace(track).run();
            case KAFKA -> new KafkaRace(track, servers.topics()).run();
            case MERGE -> new MergeRace(track, servers.postgres()).run();
            case PIPELINE -> new PipelineRace(track, servers.topics(), servers.postgres()).run();
            case LATENCY -> new Latency(track, servers.topics(), servers.postgres()).run();
            case CDC -> new CaptureRace(track, servers.postgres()).run();
            case STARTUP -> new StartUp(track).run();
        }
    }
}
