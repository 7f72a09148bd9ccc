package io.tidemark.bench.speed.race;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs races, and records their results on a scoreboard. A race times several {@link Contestant}s
 * on the same work, {@code rounds} times each.
 */
public record Track(int changes, int rounds, Scoreboard scoreboard) {
    /** A shorter workload only tests the benchmark itself, and gets no warm-up. */
    private static final int WORTH_TIMING = 100_000;

    /**
     * Gives the standings in the contestants' order. They take turns, so that a slow spell of the
     * machine hits all.
     */
    public List<Standing> race(String title, Contestant... contestants) throws Exception {
        List<Standing> standings =
                Stream.of(contestants)
                        .map(
                                contestant ->
                                        new Standing(
                                                title,
                                                contestant.name(),
                                                contestant.isOurs(),
                                                new ArrayList<>()))
                        .toList();
        if (changes >= WORTH_TIMING) {
            for (Contestant contestant : contestants) {
                run(title + ", warm-up", contestant, changes / 5);
            }
        }
        for (int round = 1; round <= rounds; round++) {
            for (int i = 0; i < contestants.length; i++) {
                standings
                        .get(i)
                        .laps()
                        .add(run(title + ", round " + round, contestants[i], changes));
            }
        }
        scoreboard.add(standings);
        return standings;
    }

    /** Races Tidemark against one peer, and notes our rate as a multiple of the peer's. */
    public void duel(String title, Contestant ours, Contestant peer, @Nullable Target target)
            throws Exception {
        List<Standing> both = race(title, ours, peer);
        scoreboard.compare(both.get(0), both.get(1), target);
    }

    private static Lap run(String occasion, Contestant contestant, int size) throws Exception {
        // So that nobody pays for another's garbage.
        ManagementFactory.getMemoryMXBean().gc();
        Lap lap = contestant.run().apply(size);
        System.err.printf(
                Locale.ROOT,
                "%s: %s, %,.0f changes/s, %.1f s, %.1f CPU s, %d wrong%n",
                occasion,
                contestant.name(),
                lap.rate(),
                lap.seconds(),
                lap.cpuSeconds(),
                lap.wrong());
        return lap;
    }
}
