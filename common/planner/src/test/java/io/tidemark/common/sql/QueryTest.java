package io.tidemark.common.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryTest {
    private final TestSession session = new TestSession(Map.of());

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    SELECT v, id FROM m                            | [1]
                    SELECT v, city FROM m                          | []
                    SELECT count(*), city, v FROM m GROUP BY v, city | [1, 2]
                    """)
    void theKeyIsTheFewestColumnsThatIdentifyAChangingRow(String sql, String key) {
        assertThat(session.query(sql).findKey()).hasToString(key);
    }

    @Test
    void onlyAQueryThatLeavesEveryRowAsItIsIsACopy() {
        assertThat(session.query("SELECT * FROM m").rowWise()).isPresent();
        assertThat(session.query("SELECT * FROM m WHERE v > 0").isCopy()).isFalse();
        assertThat(session.query("SELECT * FROM m").isCopy()).isTrue();
    }

    @Test
    void aQueryWhoseRowsChangeIsNeverTakenForInsertOnly() {
        assertThat(session.query("SELECT id FROM m").insertOnly()).isFalse();
        assertThat(
                        session.query("SELECT count(*) FROM (VALUES (1), (2)) t(n) GROUP BY n")
                                .insertOnly())
                .isFalse();
    }

    @Test
    void aTableThatIsScannedTwiceIsOneInput() {
        assertThat(session.query("SELECT a.id FROM m a JOIN m b ON a.v = b.id").inputs())
                .hasSize(1);
    }

    @Test
    void aFunctionsNameInsideALiteralIsNoCall() {
        assertThat(session.query("SELECT id FROM m WHERE city = 'NOW()'").changingFunction())
                .isEmpty();
    }
}
