package io.tidemark.cli.status;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Counts, times and sizes as people read them. */
public final class Amounts {
    private Amounts() {}

    public static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    public static String count(long number, String noun) {
        return count(number) + " " + noun + (number == 1 ? "" : "s");
    }

    public static String time(long ms) {
        Duration time = Duration.ofMillis(Math.max(0, ms));
        if (time.toSeconds() < 120) {
            return time.toSeconds() + " s";
        }
        return time.toMinutes() < 120 ? time.toMinutes() + " min" : time.toHours() + " h";
    }

    public static String bytes(long size) {
        int power = 0;
        while (size >> (10 * power) >= 10_240 && power < 4) {
            power++;
        }
        return count(size >> (10 * power))
                + " "
                + List.of("B", "KiB", "MiB", "GiB", "TiB").get(power);
    }
}
