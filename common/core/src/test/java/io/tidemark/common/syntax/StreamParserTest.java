package io.tidemark.common.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.error.ScriptException;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.Secrets;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.Variables;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StreamParserTest {
    private static StreamStatement parse(String text) {
        Secrets secrets = new Secrets();
        return StreamParser.parse(
                Script.parse("a.sql", text, new Variables(Map.of(), Map.of(), secrets), secrets)
                        .statements()
                        .get(0));
    }

    @Test
    void defaultsGiveTheRightAnswer() {
        StreamStatement stream =
                parse("CREATE STREAM s INTO t AS SELECT count(*) FROM m INTERVAL(1h)");

        assertThat(stream.options())
                .isEqualTo(
                        new StreamOptions(
                                StreamOptions.Trigger.DEFAULT,
                                0,
                                null,
                                false,
                                false,
                                true,
                                null,
                                null));
    }

    @Test
    void optionsComeInAnyOrderAndLetterCase() {
        StreamStatement stream =
                parse(
                        "create stream if not exists s ignore expired 1 watermark 2M delete_mark 1h"
                            + " trigger max_delay 5s fill_history 0 ignore delete after 1d ignore"
                            + " update 1 into db.t (a, b) as select count(*) from db.m x"
                            + " interval(1w, 500a) sliding(1d)");

        assertThat(stream.options())
                .isEqualTo(
                        new StreamOptions(
                                StreamOptions.Trigger.MAX_DELAY,
                                5_000,
                                120_000L,
                                true,
                                true,
                                false,
                                3_600_000L,
                                86_400_000L));
        assertThat(stream.window())
                .isEqualTo(
                        new WindowClause.Interval(
                                new IntervalLength(7, IntervalLength.Unit.DAY),
                                new IntervalLength(500, IntervalLength.Unit.MILLISECOND),
                                new IntervalLength(1, IntervalLength.Unit.DAY),
                                null));
        assertThat(Token.sql(stream.target().path())).isEqualTo("`db`.`t`");
        assertThat(stream.fromAlias().value()).isEqualTo("x");
    }

    @Test
    void sqlsOwnIntervalsAndFromsStayInTheirExpressions() {
        StreamStatement stream =
                parse(
                        """
                        CREATE STREAM s INTO t AS SELECT _wstart + INTERVAL '1' DAY, max(current) peak, a IS DISTINCT FROM b,
                          CASE WHEN a THEN 1 END, EXTRACT(HOUR FROM _wend) AS value
                        FROM m WHERE ts > t0 - INTERVAL '1' DAY(3) PARTITION BY a, lower(b) INTERVAL(1s)\
                        """);

        assertThat(stream.items())
                .extracting(
                        item ->
                                Token.sql(item.expression())
                                        + (item.alias() == null
                                                ? ""
                                                : " -> " + item.alias().value()))
                .containsExactly(
                        "_wstart + INTERVAL '1' DAY",
                        "max(`current`) -> peak",
                        "a IS DISTINCT FROM b",
                        "CASE WHEN a THEN 1 END",
                        "EXTRACT(HOUR FROM _wend) -> value");
        assertThat(Token.sql(stream.where())).isEqualTo("ts > t0 - INTERVAL '1' DAY(3)");
        assertThat(stream.partitionBy())
                .extracting(key -> Token.sql(key))
                .containsExactly("a", "lower(b)");
    }

    @Test
    void everyCutOfAStatementIsParsedOrPlacedAndNeverCrashes() {
        String whole =
                "CREATE STREAM s TRIGGER AT_ONCE WATERMARK 5s IGNORE EXPIRED 1 INTO a.b (x, y) AS"
                        + " SELECT f(a, 1) AS x, y FROM m AS n WHERE a > 1 PARTITION BY a, b"
                        + " INTERVAL(10m, 1m)";
        int refused = 0;
        for (int length = "CREATE STREAM".length(); length < whole.length(); length++) {
            try {
                assertThat(parse(whole.substring(0, length)).window()).isNull();
            } catch (ScriptException e) {
                assertThat(e).hasMessageStartingWith("a.sql:1:");
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(100);
    }
}
