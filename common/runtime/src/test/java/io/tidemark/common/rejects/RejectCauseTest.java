package io.tidemark.common.rejects;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.runtime.JobWarnings;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.JobID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RejectCauseTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
                    column 'v2': "a is not" is not a valid DECIMAL(10, 2) | column 'v2': ... is not a valid DECIMAL(10, 2)
                    column 'v': {"a":1} is not a valid INT | column 'v': ... is not a valid INT
                    not UTF-8 at byte 17. Save it as UTF-8 | not UTF-8 at byte .... Save it as UTF-8
                    its time 2025-06-01 08:00:00.5 is too old | its time ... is too old
                    an expression failed on it: For input string: "x1" | an expression failed on it: For input string: ...
                    Duplicate entry 'a'b' for key 't.name' | Duplicate entry ... for key 't.name'
                    violates unique constraint "t_key" Detail: Key (a)=(1) | violates unique constraint "t_key"
                    null value in column "v" of relation "t" | null value in column "v" of relation "t"
                    """)
    void aCauseKeepsTheNamesAndLosesTheValues(String detail, String cause) {
        assertThat(RejectCause.of(detail)).isEqualTo(cause);
    }

    @Test
    void onlyTheFirstRejectOfEachCauseIsWarnedOfAndOnlyOfTwentyCauses() {
        JobID job = new JobID();
        List<String> warnings = new ArrayList<>();
        JobWarnings.listen(job, warnings::add, news -> {});
        FirstRejects firsts = new FirstRejects(job);

        for (int value = 0; value < 100; value++) {
            String detail = "column 'c%d': %d is not a valid DATE".formatted(value / 2, value);
            firsts.note(Reject.malformed("t", Origin.computed(), detail, ""));
        }

        assertThat(warnings).hasSize(20);
        assertThat(warnings.get(1))
                .contains("table 't' is rejected as malformed: column 'c1': 2 is not");
        assertThat(warnings.get(19)).endsWith("Only 'tidemark rejects' lists any further rejects.");
    }
}
