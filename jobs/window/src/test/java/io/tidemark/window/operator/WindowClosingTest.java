package io.tidemark.window.operator;

import static io.tidemark.common.eventtime.EventTimeHarness.IDLE_TIMEOUT;
import static io.tidemark.common.eventtime.ReadingsTable.finalOnClose;
import static io.tidemark.common.runtime.OperatorHarness.START;
import static io.tidemark.common.runtime.OperatorHarness.TICK;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.syntax.StreamOptions.Trigger;
import io.tidemark.window.kind.TumblingWindows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Counts by 10 seconds over two partitions, with one subtask and with more subtasks than
 * partitions. Closed windows are final here, so a clock that ran ahead would reject rows.
 */
@ParameterizedClass
@ValueSource(ints = {1, 3})
class WindowClosingTest {
    private static final Duration SEVERAL_TIMEOUTS = IDLE_TIMEOUT.multipliedBy(3);
    private static final Duration LESS_THAN_THE_TIMEOUT = Duration.ofMillis(800);

    @Parameter int parallelism;
    @AutoClose WindowJobHarness job;
    private int lastId;

    private void start(Trigger trigger) throws Exception {
        job =
                new WindowJobHarness(
                        new TumblingWindows(WindowJobHarness.seconds(10, 10)),
                        finalOnClose(trigger, 0),
                        2,
                        parallelism);
    }

    private void rows(int partition, long... seconds) throws Exception {
        for (long second : seconds) {
            job.put(partition, ++lastId, second * 1000, 0, "a", false);
        }
    }

    private void snapshotRows(int partition, long... seconds) throws Exception {
        for (long second : seconds) {
            job.put(partition, ++lastId, second * 1000, 0, "a", true);
        }
    }

    private void keepDeliveringToPartition0(long second) throws Exception {
        for (long left = SEVERAL_TIMEOUTS.dividedBy(TICK); left > 0; left--) {
            rows(0, second);
            job.advance(TICK);
        }
    }

    /** Each closed window as its end in seconds, a colon, and its count. */
    private List<String> closedAfter(Duration time) throws Exception {
        job.advance(time);
        return job.results(window -> window.end() + ":" + window.count()).stream()
                .sorted()
                .toList();
    }

    @Test
    void aSnapshotInKeyOrderIsNeverLateAndEndsWhenNothingIsLeftToRead() throws Exception {
        start(Trigger.DEFAULT);
        snapshotRows(1, 45, 3);
        job.source.setTransactionOpen(1, true);
        snapshotRows(0, 58, 2, 25);
        keepDeliveringToPartition0(59);
        assertThat(closedAfter(TICK)).isEmpty();

        snapshotRows(1, 31, 12, 1);
        job.source.setTransactionOpen(1, false);

        assertThat(closedAfter(SEVERAL_TIMEOUTS)).containsExactly("10:3", "20:1", "30:1", "40:1");
        assertThat(job.rejects()).isEmpty();
    }

    @Test
    void theResultsOfALargeSnapshotComeInStepsAndGoOnAfterARescale() throws Exception {
        int windows = 21_000 * parallelism;
        start(Trigger.DEFAULT);
        for (int city = 0; city < windows; city++) {
            job.put(city % 2, ++lastId, 1_000, 0, "c" + city, true);
        }
        job.advance(LESS_THAN_THE_TIMEOUT);
        rows(0, 15);
        rows(1, 15);
        job.advance(TICK);
        job.restart(finalOnClose(Trigger.DEFAULT, 0), 4 - parallelism);
        assertThat(job.results(window -> window.city()).size())
                .as("at the savepoint")
                .isBetween(1, windows - 1);

        job.advance(SEVERAL_TIMEOUTS);
        assertThat(job.results(window -> window.city())).hasSize(windows).doesNotHaveDuplicates();
    }

    @Test
    void windowsCloseDespiteASilentPartitionAndStayClosedAfterARescale() throws Exception {
        start(Trigger.DEFAULT);
        rows(1, 1);
        rows(0, 4, 15);
        keepDeliveringToPartition0(25);
        assertThat(closedAfter(TICK)).containsExactly("10:2", "20:1");
        assertThat(job.rejects()).isEmpty();

        job.restart(finalOnClose(Trigger.DEFAULT, 0), 4 - parallelism);
        rows(1, 16);

        assertThat(closedAfter(LESS_THAN_THE_TIMEOUT)).containsExactly("10:2", "20:1");
        assertThat(job.rejects()).containsExactly("expired s " + lastId);
    }

    @Test
    void aPartitionWithAnOpenTransactionIsNotIdle() throws Exception {
        start(Trigger.DEFAULT);
        job.source.setTransactionOpen(1, true);
        rows(0, 2);
        keepDeliveringToPartition0(19);

        rows(1, 1, 15);
        job.source.setTransactionOpen(1, false);

        assertThat(closedAfter(LESS_THAN_THE_TIMEOUT)).containsExactly("10:2");
        assertThat(job.rejects()).isEmpty();
    }

    @Test
    void partitionsThatResumeOneByOneAfterAnOutageLoseNoRow() throws Exception {
        start(Trigger.DEFAULT);
        rows(0, 1, 11);
        rows(1, 2, 12);
        assertThat(closedAfter(SEVERAL_TIMEOUTS)).containsExactly("10:2");

        rows(0, 13, 25, 35);
        job.advance(SEVERAL_TIMEOUTS);
        rows(1, 14, 26, 36);

        assertThat(closedAfter(LESS_THAN_THE_TIMEOUT)).containsExactly("10:2", "20:4", "30:2");
        assertThat(job.rejects()).isEmpty();
    }

    @Test
    void devicesWhoseClocksAreFarAheadHarmNoOtherRow() throws Exception {
        start(Trigger.DEFAULT);
        rows(0, Instant.parse("2099-01-01T00:00:00Z").getEpochSecond(), 1, 11);
        rows(1, START.plus(Duration.ofHours(8)).getEpochSecond(), 2, 12);
        assertThat(closedAfter(LESS_THAN_THE_TIMEOUT)).containsExactly("10:2");

        rows(0, 13, 21);
        rows(1, 14, 22);

        assertThat(closedAfter(SEVERAL_TIMEOUTS)).containsExactly("10:2", "20:4");
        assertThat(job.rejects()).isEmpty();
        assertThat(job.source.warnings()).isEmpty();
    }

    @Test
    void theWallClockClosesTheLastWindowButWaitsForWhatIsUnread() throws Exception {
        start(Trigger.FORCE_WINDOW_CLOSE);
        job.source.setTransactionOpen(1, true);
        rows(0, 2, 12);
        assertThat(closedAfter(SEVERAL_TIMEOUTS)).isEmpty();

        snapshotRows(1, 25, 1);
        job.source.setTransactionOpen(1, false);

        assertThat(closedAfter(SEVERAL_TIMEOUTS)).containsExactly("10:2", "20:1", "30:1");
        assertThat(job.rejects()).isEmpty();
    }
}
