package io.tidemark.e2e.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files of rows as people save them, through a whole job. */
class SavedFilesIT {
    private static final String HOURLY =
            """
            CREATE TABLE readings (meter_id INT, ts TIMESTAMP(3), kwh DECIMAL(9, 2), PRIMARY KEY (meter_id, ts) NOT ENFORCED)
            WITH ('connector' = 'changelog', 'path' = '${DIR}/in');
            CREATE STREAM s INTO hourly AS SELECT _wstart AS hr, sum(kwh) AS kwh FROM readings INTERVAL(1h);
            SELECT * FROM hourly ORDER BY hr;
            """;

    @TempDir Path folder;

    private void save(String name, String text) throws IOException {
        Files.writeString(Files.createDirectories(folder.resolve("in")).resolve(name), text);
    }

    @Test
    void theFilesOfAFolderAddUpWhoeverSavedThem() throws Exception {
        save("copy.csv", "meter_id,ts,kwh\n1,2025-06-01 08:00:00,1.25\n1,2025-06-01 09:00:00,\n");
        save(
                "Sheet.CSV",
                String.join(
                        "\r\n",
                        "\uFEFFReadings, June;;",
                        ";;",
                        "KWh;Meter ID;TS",
                        "2,5;2;01.06.2025 08:30",
                        ";;"));
        save("export.tsv", "ts\tnote\tmeter_id\tkwh\n2025/06/01 9:10\t\"a\tb\"\t3\t4\n");
        save("rows.jsonl", "\n{\"METER_ID\":\"4\",\"ts\":\"Jun 1, 2025 9:20 AM\",\"kwh\":8}\r\n");

        Outcome outcome = Cli.run(folder, HOURLY, "--output", "csv");

        assertThat(outcome.lines())
                .containsExactly("hr,kwh", "2025-06-01 08:00:00,3.75", "2025-06-01 09:00:00,12.00");
        assertThat(outcome.err()).doesNotContain("warning");
    }

    @Test
    void aRunSaysWhyItCouldNotReadARow() throws Exception {
        save("a.csv", "meter_id,ts,kwh\n1,2025-06-01 08:00,1\n\n2,2025-06-01 08:00,much\n");

        assertThat(Cli.run(folder, HOURLY).err())
                .contains("rejected 1 record", "a.csv:4", "column 'kwh'", "much");
    }

    @Test
    void indentedJsonIsRefusedAtItsFirstLine() throws Exception {
        save("a.json", "[\n  {\"meter_id\":1,\"kwh\":1},\n  {\"meter_id\":2,\"kwh\":1}\n]\n");

        assertThat(Cli.run(folder, HOURLY).error(1)).contains("a.json:1", "one line", "jq -c");
    }

    @Test
    void aFileWithoutADeclaredColumnIsRefusedBeforeAnyRowIsRead() throws Exception {
        save("a.csv", "meter_id,ts,kwh\n1,2025-06-01 08:00,1\n");
        save("b.csv", "June\nmeter_id,ts,kw\n1,2025-06-01 09:00,1\n");

        assertThat(Cli.run(folder, HOURLY).error(1)).contains("b.csv:2", "'kwh'", "'kw'");
    }
}
