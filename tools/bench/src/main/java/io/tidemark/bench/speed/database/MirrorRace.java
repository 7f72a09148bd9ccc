package io.tidemark.bench.speed.database;

import static java.util.stream.Collectors.joining;

import io.tidemark.bench.speed.race.Contestant;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.Standing;
import io.tidemark.bench.speed.race.Target;
import io.tidemark.bench.speed.race.TimedProcess;
import io.tidemark.bench.speed.race.Track;
import io.tidemark.cli.local.WorkFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Copies of a whole database, by whole processes with default settings, from the start of the
 * command until the copy has every row.
 *
 * <ul>
 *   <li>{@code mirror}: four tables of six columns, which are then compared by PostgreSQL's
 *       checksum. The peers are one process with a source of Flink CDC and a JDBC sink for each
 *       table, and {@code pg_dump | psql}, which follows no change.
 *   <li>{@code tables}: 200 tables of 100 rows beside one, and then a change in each table has to
 *       arrive. Slots and connections are counted five times a second.
 * </ul>
 *
 * <p>On two cores a mirror spends 4 s on its start. Then both are busy, and PostgreSQL writes each
 * row twice, with its key's index in place.
 */
public record MirrorRace(Track track, Postgres postgres) {
    private static final int LARGE_TABLES = 4;
    private static final int MANY_TABLES = 200;
    private static final int SMALL_ROWS = 100;
    private static final String STOCK_COLUMNS =
            "id BIGINT, customer INT, status STRING, total DECIMAL(10, 2), placed TIMESTAMP(3),"
                    + " note STRING, PRIMARY KEY (id) NOT ENFORCED";

    private static final String DUMP =
            "set -o pipefail; \"$0/pg_dump\" --no-publications \"$1\" | \"$0/psql\" -qX -v"
                    + " ON_ERROR_STOP=1 \"$2\"";

    private interface Copier {
        TimedProcess start(MirroredTables tables, Path folder) throws Exception;
    }

    public void firstLoad() throws Exception {
        TimedProcess.buildTidemark();
        List<Standing> all =
                track.race(
                        "A whole database, first load",
                        Contestant.ours(size -> load(size, MirrorRace::ours)),
                        Contestant.peer("stock pipeline", size -> load(size, MirrorRace::stock)),
                        Contestant.peer("pg_dump | psql", this::dump));
        track.scoreboard().compare(all.get(0), all.get(1), Target.atLeast(3));
        track.scoreboard().compare(all.get(0), all.get(2), null);
    }

    private Lap load(int rows, Copier copier) throws Exception {
        try (MirroredTables tables =
                        MirroredTables.create(postgres, LARGE_TABLES, rows / LARGE_TABLES);
                WorkFolder work = WorkFolder.temporary();
                TimedProcess job = copier.start(tables, work.path())) {
            return job.lapUntilRight(rows, tables::unfinished).withWrong(tables.different());
        }
    }

    private Lap dump(int rows) throws Exception {
        try (MirroredTables tables =
                        MirroredTables.create(postgres, LARGE_TABLES, rows / LARGE_TABLES);
                WorkFolder work = WorkFolder.temporary();
                TimedProcess job =
                        TimedProcess.of(
                                work.path(),
                                List.of(
                                        "bash",
                                        "-c",
                                        DUMP,
                                        Path.of(System.getenv("POSTGRES_HOME"), "bin").toString(),
                                        uriOf(tables.source()),
                                        uriOf(tables.copy())))) {
            return job.lapUntilEnd(rows).withWrong(tables.different());
        }
    }

    private static String uriOf(Postgres.Scratch database) {
        return database.url().substring("jdbc:".length()) + "?user=" + Postgres.USER;
    }

    public void manyTables() throws Exception {
        TimedProcess.buildTidemark();
        Map<String, Long> peaks = new TreeMap<>();
        List<Standing> both =
                track.race(
                        "A whole database, start",
                        Contestant.ours(MANY_TABLES + " tables", size -> start(MANY_TABLES, peaks)),
                        Contestant.ours("one table", size -> start(1, peaks)));
        String measure = MANY_TABLES + " tables, ";
        track.scoreboard()
                .note(
                        measure + "time to start",
                        "one table",
                        both.get(0).median(Lap::seconds) / both.get(1).median(Lap::seconds),
                        Target.atMost(3));
        peaks.forEach(
                (what, most) ->
                        track.scoreboard()
                                .note(
                                        measure + what,
                                        "",
                                        (double) most,
                                        Target.atMost(what.equals("slots") ? 1 : 10)));
    }

    /** After the lap, a change in each table has to arrive too. */
    private Lap start(int count, Map<String, Long> peaks) throws Exception {
        try (MirroredTables tables = MirroredTables.create(postgres, count, SMALL_ROWS);
                WorkFolder work = WorkFolder.temporary();
                TimedProcess job = ours(tables, work.path())) {
            Lap lap =
                    job.lapUntilRight(
                            (long) count * SMALL_ROWS,
                            () -> {
                                notePeaks(tables, peaks);
                                return tables.unfinished();
                            });
            long wrong = tables.different();
            tables.source()
                    .execute(tables.each("UPDATE %s SET status = 'sent' WHERE id < 10", ";"));
            return lap.withWrong(
                    wrong
                            + job.lapUntilRight(
                                            0,
                                            () -> {
                                                notePeaks(tables, peaks);
                                                return tables.different();
                                            })
                                    .wrong());
        }
    }

    private static void notePeaks(MirroredTables tables, Map<String, Long> peaks)
            throws SQLException {
        String others =
                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND"
                        + " backend_type IN ('client backend', 'walsender') AND pid <>"
                        + " pg_backend_pid()";
        peaks.merge("connections to the source", tables.source().number(others), Math::max);
        peaks.merge("connections to the copy", tables.copy().number(others), Math::max);
        peaks.merge(
                "slots",
                tables.source()
                        .number(
                                "SELECT count(*) FROM pg_replication_slots WHERE database ="
                                        + " current_database()"),
                Math::max);
    }

    private static TimedProcess ours(MirroredTables tables, Path folder) throws IOException {
        Path script =
                Files.writeString(
                        folder.resolve(tables.source().name() + ".sql"),
                        tables.source().connect("shop", "capture")
                                + tables.copy()
                                        .connect("dw", "merge")
                                        .replace(";", " AS DATABASE shop;"));
        return TimedProcess.tidemark(folder, List.of("run", script.toString()));
    }

    /** It creates no table, and its sources would each create the publication. */
    private static TimedProcess stock(MirroredTables tables, Path folder)
            throws IOException, SQLException {
        tables.copy()
                .execute(
                        tables.each(
                                "CREATE TABLE %s ("
                                        + MirroredTables.COLUMNS
                                        + ", PRIMARY KEY (id))",
                                ";"));
        tables.source()
                .execute(
                        "CREATE PUBLICATION dbz_publication FOR ALL TABLES;"
                                + tables.each("ALTER TABLE %s REPLICA IDENTITY FULL", ";"));
        String script =
                tables.names().stream()
                                .map(
                                        table ->
                                                tables.source().stockSource(table, STOCK_COLUMNS)
                                                        + tables.copy()
                                                                .stockTable(table, STOCK_COLUMNS)
                                                                .replace(
                                                                        "TABLE " + table,
                                                                        "TABLE copy_" + table))
                                .collect(joining())
                        + tables.each("INSERT INTO copy_%1$s SELECT * FROM %1$s;", " ");
        return TimedProcess.java(
                folder,
                StockPipeline.class,
                Files.writeString(folder.resolve("stock.sql"), script).toString());
    }
}
