package io.tidemark.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a run's summary and {@code check} advise must be safe to follow. */
class SummaryAdviceTest {
    private static final String TABLE =
            "CREATE TABLE m (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3), v INT) WITH"
                    + " ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl');";

    @TempDir Path folder;

    /** The third message corrects a row of forty days ago. */
    private Outcome run(String options) throws IOException {
        return run(options, "{'id':1,'ts':'2025-01-01 00:00:00','v':2}");
    }

    private Outcome run(String options, String lastMessage) throws IOException {
        Checks.write(
                folder,
                "{'id':1,'ts':'2025-01-01 00:00:00','v':1}",
                "{'id':2,'ts':'2025-02-10 00:00:00','v':1}",
                lastMessage);
        return Cli.run(
                folder,
                TABLE
                        + "CREATE STREAM s %s INTO r AS SELECT sum(v) AS v FROM m INTERVAL(1h); SELECT v FROM r ORDER BY v;"
                                .formatted(options));
    }

    @Test
    void aCorrectionOfAnOldRowIsNoReasonToHoldEveryWindowBack() throws IOException {
        assertThat(run("").err()).contains("1 late, 1 corrected").doesNotContain("WATERMARK");
    }

    @Test
    void theAdviceOnExpiredChangesAppliesThem() throws IOException {
        assertThat(run("IGNORE EXPIRED 1").err())
                .contains("1 expired", "a longer DELETE_MARK", "up to 45d late")
                .doesNotContain("WATERMARK", "IGNORE DELETE AFTER");

        assertThat(run("DELETE_MARK 45d").lines()).endsWith("1", "2");
    }

    @Test
    void aPurgeWithOneOfItsTwoOptionsIsToldOfTheOther() throws IOException {
        String purge = "{'op':'d','before':{'id':1,'ts':'2025-01-01 00:00:00','v':1}}";
        assertThat(run("DELETE_MARK 7d", purge).err())
                .contains("1 expired", "add IGNORE DELETE AFTER");
        assertThat(run("DELETE_MARK 7d IGNORE DELETE AFTER 7d", purge).err()).contains("0 expired");

        Path script =
                Files.writeString(
                        folder.resolve("job.sql"),
                        TABLE
                                + "CREATE STREAM s IGNORE DELETE AFTER 7d INTO r AS SELECT count(*)"
                                + " FROM m INTERVAL(1h);");

        assertThat(Cli.call("check", script.toString(), "-D", "DIR=" + folder).err())
                .contains("add DELETE_MARK with the same time");
    }
}
