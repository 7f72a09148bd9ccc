package io.tidemark.e2e.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.MetricProbe;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** RocksDB's queue of timers remembers where its last one stood, which the heap's does not. */
@ResourceLock(MetricProbe.LOCK)
class CancelledTimersIT {
    @TempDir Path folder;

    @Test
    void aWindowAheadOfAnEmptiedOneShowsAtRest() throws Exception {
        TestTopic rows = TestTopic.unborn().create(1);
        TestTopic counts = TestTopic.unborn();
        String script =
                """
                CREATE TABLE t (id INT, ts TIMESTAMP(3), PRIMARY KEY (id) NOT ENFORCED) WITH (%s);
                CREATE TABLE counts (start_time TIMESTAMP(3), n BIGINT, PRIMARY KEY (start_time) NOT ENFORCED) WITH (%s);
                CREATE STREAM hourly WATERMARK 1d INTO counts AS SELECT _wstart, count(*) FROM t INTERVAL(1h);
                """
                        .formatted(rows.options(), counts.options());
        try (Cli job = Cli.start(folder, script, "-D", MetricProbe.SETTING)) {
            rows.send(0, "{'id':1,'ts':'2025-01-01 05:30:00'}");
            job.until(() -> assertThat(MetricProbe.sum("hourly", "openWindows")).isOne());
            rows.send(0, "{'op':'d','before':{'id':1}}");
            job.until(() -> assertThat(MetricProbe.sum("hourly", "openWindows")).isZero());
            rows.send(0, "{'id':2,'ts':'2025-01-01 03:30:00'}");

            job.until(() -> counts.assertTable(List.of("2025-01-01 03:00:00,1")));
        }
    }
}
