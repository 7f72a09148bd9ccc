package io.tidemark.cli.demo;

import io.tidemark.common.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Writes a reading a minute for each meter. Some come late, and some are corrected or deleted. */
final class MeterReadings {
    private static final List<String> CITIES = List.of("北京", "天津", "上海");
    private static final int METERS = 12;
    private static final int MAX_DELAY_MINUTES = 45;

    /** As in sql/watermark.sql. */
    private static final int WATERMARK_MINUTES = 5;

    private static final double FAULTY_VOLTAGE = 420;

    private record Reading(int meter, LocalDateTime time) {}

    private final Connection database;
    private final Random random = new Random(220);
    private final List<Reading> written = new ArrayList<>();
    private final Map<LocalDateTime, List<Reading>> delayedUntil = new HashMap<>();
    private LocalDateTime now = LocalDateTime.of(2025, 6, 1, 8, 0);
    private @Nullable Reading faulty;
    private int late;
    private int corrected;
    private int deleted;

    MeterReadings(Connection database) {
        this.database = database;
    }

    void writeMinute() throws SQLException {
        for (int meter = 0; meter < METERS; meter++) {
            Reading reading = new Reading(meter, now.plusSeconds(meter));
            if (random.nextInt(100) < 8) {
                LocalDateTime due = now.plusMinutes(1L + random.nextInt(MAX_DELAY_MINUTES));
                delayedUntil.computeIfAbsent(due, unused -> new ArrayList<>()).add(reading);
            } else {
                insert(reading);
            }
        }
        for (Reading reading :
                Objects.requireNonNullElse(delayedUntil.remove(now), List.<Reading>of())) {
            insert(reading);
            late++;
        }
        Reading wrong = written.get(random.nextInt(written.size()));
        update(wrong, voltage(wrong));
        corrected++;
        if (random.nextBoolean()) {
            Reading withdrawn = written.remove(random.nextInt(written.size()));
            Sql.execute(
                    database,
                    "DELETE FROM meters WHERE meter_id = ? AND ts = ?",
                    withdrawn.meter(),
                    withdrawn.time());
            deleted++;
        }
        now = now.plusMinutes(1);
    }

    /**
     * Moves the watermark to the end of the last full window, so that its average becomes final.
     */
    void closeLastWindow() throws SQLException {
        insert(new Reading(METERS, now.plusMinutes(WATERMARK_MINUTES)));
    }

    /** Makes a reading of a closed window far too high, or corrects the one that was made so. */
    void toggleFault() throws SQLException {
        Reading reading =
                faulty != null
                        ? faulty
                        : written.get(written.size() - 20 * METERS - random.nextInt(10 * METERS));
        update(reading, faulty == null ? FAULTY_VOLTAGE : voltage(reading));
        faulty = faulty == null ? reading : null;
    }

    private void update(Reading reading, double voltage) throws SQLException {
        String sql = "UPDATE meters SET voltage = ? WHERE meter_id = ? AND ts = ?";
        Sql.execute(database, sql, voltage, reading.meter(), reading.time());
    }

    private void insert(Reading reading) throws SQLException {
        Sql.execute(
                database,
                "INSERT INTO meters VALUES (?, ?, ?, ?)",
                reading.meter(),
                reading.time(),
                voltage(reading),
                CITIES.get(reading.meter() % CITIES.size()));
        written.add(reading);
    }

    /** Each city drifts slowly, and now and then rises above 220 V. */
    private double voltage(Reading reading) {
        int second = reading.time().toLocalTime().toSecondOfDay();
        double drift = 2.2 * Math.sin(second / 1500.0 + 2 * (reading.meter() % CITIES.size()));
        return Math.rint((218.4 + drift + 2 * random.nextGaussian()) * 10) / 10;
    }

    @Override
    public String toString() {
        return "%s  %s readings, %s late, %s corrected, %s deleted"
                .formatted(now.toLocalTime(), written.size(), late, corrected, deleted);
    }
}
