package io.tidemark.bench.speed.database;

import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.window.StockWindows;
import io.tidemark.cli.console.LogFile;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The peer of the races of whole processes: Flink CDC, Flink SQL and the JDBC connector in one job.
 */
public final class StockPipeline {
    private StockPipeline() {}

    static String script(LoadedTable table) {
        Postgres.Scratch database = table.database();
        return database.stockSource("readings", table.columns())
                + database.stockTable("hourly", LoadedTable.RESULT_COLUMNS)
                + "INSERT INTO hourly SELECT FLOOR(ts TO HOUR), city, count(*), max(volts) FROM"
                + " readings GROUP BY FLOOR(ts TO HOUR), city;";
    }

    /** Runs the script of that name until it is killed. */
    public static void main(String[] arguments) throws Exception {
        LogFile.choose();
        try (FlinkJob job =
                FlinkJob.ofStockSql(
                        Files.readString(Path.of(arguments[0])),
                        StockWindows.GROUP_BY.with(FlinkJob.CHECKPOINT_EACH_SECOND).tuning())) {
            job.awaitEnd();
        }
    }
}
