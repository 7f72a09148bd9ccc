package io.tidemark.window.operator;

import static io.tidemark.common.eventtime.ReadingsTable.finalOnClose;
import static io.tidemark.common.eventtime.ReadingsTable.options;
import static io.tidemark.window.operator.WindowJobHarness.seconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.syntax.StreamOptions;
import io.tidemark.common.syntax.StreamOptions.Trigger;
import io.tidemark.window.engine.ShardId;
import io.tidemark.window.kind.SessionWindows;
import io.tidemark.window.kind.SlidingWindows;
import io.tidemark.window.kind.TumblingWindows;
import io.tidemark.window.kind.WindowKind;
import io.tidemark.window.operator.WindowJobHarness.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Corrections, triggers and restores of a stream whose input has one partition. */
@ParameterizedClass
@ValueSource(ints = {1, 3})
class WindowOperatorTest {
    private static final StreamOptions ON_CLOSE = options(Trigger.WINDOW_CLOSE, 0);
    private static final StreamOptions DELETE_MARK_40S =
            new StreamOptions(Trigger.WINDOW_CLOSE, 0, 0L, false, false, true, 40_000L, null);
    private static final WindowKind TENS = new TumblingWindows(seconds(10, 10));
    private static final Duration A_MOMENT = Duration.ofMillis(800);

    @Parameter int parallelism;

    /** They all get the same rows. */
    private final List<WindowJobHarness> streams = new ArrayList<>();

    private WindowJobHarness stream(WindowKind kind, StreamOptions options) throws Exception {
        WindowJobHarness stream = new WindowJobHarness(kind, options, 1, parallelism);
        streams.add(stream);
        return stream;
    }

    @AfterEach
    void closeStreams() throws Exception {
        IOUtils.closeAll(streams);
    }

    private void put(int id, long second, int v, String city) throws Exception {
        for (WindowJobHarness stream : streams) {
            stream.put(0, id, second * 1000, v, city, false);
        }
    }

    private void delete(int id) throws Exception {
        for (WindowJobHarness stream : streams) {
            stream.delete(id);
        }
    }

    /** Each window is its city, the second at which it starts, and a value. */
    private static void expect(
            WindowJobHarness stream, Function<Result, Object> value, String... windows)
            throws Exception {
        stream.advance(A_MOMENT);
        assertThat(stream.results(row -> row.city() + "," + row.start() + "," + value.apply(row)))
                .containsExactlyInAnyOrder(windows);
    }

    @Test
    void aPageOfALaterReleaseEndsTheJobWithoutARestart() throws Exception {
        WindowJobHarness tens = stream(TENS, ON_CLOSE);
        tens.storePage(new ShardId(new Bytes(new ByteWriter().writeText("a").toArray()), 0), 99);

        put(1, 5, 0, "a");

        assertThatThrownBy(() -> tens.advance(A_MOMENT))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContainingAll("window shard has format version 99", "up to version 1");
    }

    @Test
    void aWindowClosesWhenTheWatermarkReachesItsEndAndASessionWhenItPasses() throws Exception {
        WindowJobHarness tens = stream(TENS, options(Trigger.WINDOW_CLOSE, 2_000));
        WindowJobHarness visits =
                stream(new SessionWindows(5_000), options(Trigger.WINDOW_CLOSE, 2_000));
        put(1, 5, 0, "a");
        put(2, 11, 0, "z");
        expect(tens, Result::count);

        put(3, 12, 0, "z");
        expect(tens, Result::count, "a,0,1");
        expect(visits, Result::count);

        put(4, 13, 0, "z");
        expect(visits, Result::count, "a,5,1");
    }

    /** The values are min, max, first and last. */
    @Test
    void theNextRowTakesThePlaceOfAnExtremeThatGoes() throws Exception {
        WindowJobHarness tens = stream(TENS, ON_CLOSE);
        WindowJobHarness visits = stream(new SessionWindows(5_000), ON_CLOSE);
        put(1, 1, 30, "a");
        put(2, 2, 10, "a");
        put(3, 3, 35, "a");
        put(4, 4, 25, "a");
        put(5, 5, 50, "a");
        put(6, 6, 20, "a");
        put(9, 99, 0, "z");
        expect(tens, Result::extremes, "a,0,[10, 50, 30, 20]");
        expect(visits, Result::extremes, "a,1,[10, 50, 30, 20]");

        delete(2);
        put(5, 5, 26, "a");
        expect(tens, Result::extremes, "a,0,[20, 35, 30, 20]");
        expect(visits, Result::extremes, "a,1,[20, 35, 30, 20]");

        delete(1);
        delete(6);
        expect(tens, Result::extremes, "a,0,[25, 35, 35, 26]");
        expect(visits, Result::extremes, "a,3,[25, 35, 35, 26]");
    }

    @Test
    void anUpdateThatMovesARowCorrectsBothSides() throws Exception {
        WindowJobHarness tens = stream(TENS, ON_CLOSE);
        WindowJobHarness visits = stream(new SessionWindows(3_000), ON_CLOSE);
        put(1, 1, 1, "a");
        put(2, 4, 2, "a");
        put(3, 7, 4, "a");
        put(4, 8, 8, "a");
        put(9, 99, 1, "z");
        expect(tens, Result::sum, "a,0,15");
        expect(visits, Result::sum, "a,1,15");

        put(2, 14, 2, "a");
        expect(tens, Result::sum, "a,0,13", "a,10,2");
        expect(visits, Result::sum, "a,1,1", "a,7,12", "a,14,2");

        // To another partition, and out of the stream's WHERE.
        put(3, 7, 4, "b");
        put(2, 14, -2, "a");
        expect(tens, Result::sum, "a,0,9", "b,0,4");
        expect(visits, Result::sum, "a,1,1", "a,8,8", "b,7,4");
    }

    @Test
    void aLateRowAfterARescaleIsACorrectionOrARejectButNeverAPartialResult() throws Exception {
        WindowJobHarness kept = stream(TENS, ON_CLOSE);
        WindowJobHarness freed = stream(new SlidingWindows(seconds(20, 10)), DELETE_MARK_40S);
        WindowJobHarness visits = stream(new SessionWindows(5_000), DELETE_MARK_40S);
        put(1, 1, 0, "a");
        put(2, 2, 0, "a");
        put(3, 71, 0, "a");
        put(4, 72, 0, "a");
        put(9, 100, 0, "z");
        expect(kept, Result::count, "a,0,2", "a,70,2");
        expect(visits, Result::count, "a,1,2", "a,71,2");

        // Removing DELETE_MARK cannot bring back what was freed.
        for (WindowJobHarness stream : streams) {
            stream.restart(ON_CLOSE, 4 - parallelism);
        }
        put(5, 3, 0, "a");
        put(6, 73, 0, "a");

        expect(kept, Result::count, "a,0,3", "a,70,3");
        expect(freed, Result::count, "a,-10,2", "a,0,2", "a,60,3", "a,70,3");
        expect(visits, Result::count, "a,1,2", "a,71,3");
        assertThat(kept.rejects()).isEmpty();
        assertThat(freed.rejects()).containsExactly("expired s 5");
        assertThat(visits.rejects()).containsExactly("expired s 5");
    }

    @Test
    void maxDelayEmitsAnOpenWindowAlsoAcrossARescale() throws Exception {
        StreamOptions twoSeconds = options(Trigger.MAX_DELAY, 0);
        WindowJobHarness minutes = stream(new TumblingWindows(seconds(60, 60)), twoSeconds);
        // The wall clock is still in this window, so a table at rest would not emit it.
        long start = OperatorHarness.START.getEpochSecond();
        put(1, start, 0, "a");
        put(2, start, 0, "a");
        expect(minutes, Result::count);
        expect(minutes, Result::count, "a," + start + ",2");

        put(3, start + 1, 0, "a");
        expect(minutes, Result::count, "a," + start + ",2");
        minutes.restart(twoSeconds, 4 - parallelism);
        minutes.advance(Duration.ofMillis(400));
        expect(minutes, Result::count, "a," + start + ",3");
    }

    @Test
    void aTimestampAheadOfTheWallClockExpiresNothing() throws Exception {
        WindowJobHarness minutes =
                stream(
                        new TumblingWindows(seconds(60, 60)),
                        finalOnClose(Trigger.DEFAULT, 300_000));
        long now = OperatorHarness.START.getEpochSecond();
        put(0, now + 9 * 60, 0, "a");
        for (int ago = 150; ago > 0; ago--) {
            put(ago, now - ago, 0, "a");
        }
        minutes.endInput();

        assertThat(minutes.results(Result::count)).containsExactlyInAnyOrder(30L, 60L, 60L, 1L);
        assertThat(minutes.rejects()).isEmpty();
    }
}
