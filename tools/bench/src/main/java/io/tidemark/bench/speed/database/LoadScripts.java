package io.tidemark.bench.speed.database;

import io.tidemark.bench.speed.kafka.Broker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The first load as users write it, with no option that could be left out. */
record LoadScripts(LoadedTable table) {
    private static final String WINDOWS =
            "CREATE STREAM per_hour INTO %s AS SELECT _wstart, city, count(*), max(volts) FROM %s"
                    + " PARTITION BY city INTERVAL(1h);";

    List<String> oneScript() {
        return List.of(source() + target() + WINDOWS.formatted("hourly", "readings"));
    }

    List<String> fourJobs(Broker broker) {
        String prefix = table.database().name();
        String captured = broker.table("captured", table.columns(), prefix + "_captured");
        String ordered = broker.table("ordered", table.columns(), prefix + "_ordered");
        String windows = broker.table("windows", LoadedTable.RESULT_COLUMNS, prefix + "_windows");
        return List.of(
                source() + captured + "INSERT INTO captured SELECT * FROM readings;",
                captured
                        + ordered
                        + "CREATE STREAM by_time WATERMARK 1m INTO ordered AS SELECT * FROM"
                        + " captured;",
                ordered + windows + WINDOWS.formatted("windows", "ordered"),
                windows + target() + "INSERT INTO hourly SELECT * FROM windows;");
    }

    private String source() {
        return table.database().table("readings", table.columns(), "capture");
    }

    private String target() {
        return table.database().table("hourly", LoadedTable.RESULT_COLUMNS, "merge");
    }

    /** Saves scripts under names that no other lap has, since they name the jobs. */
    List<String> save(List<String> scripts, Path folder) throws IOException {
        List<String> files = new ArrayList<>();
        for (String script : scripts) {
            Path file = folder.resolve(table.database().name() + "-" + (files.size() + 1) + ".sql");
            files.add(Files.writeString(file, script).toString());
        }
        return files;
    }
}
