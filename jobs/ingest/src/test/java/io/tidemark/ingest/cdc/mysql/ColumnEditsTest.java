package io.tidemark.ingest.cdc.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnEditsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    RENAME COLUMN a TO b                           | {a=b}
                    change a `b``c` int, DROP COLUMN 电            | {a=b`c, 电=}
                    CHANGE COLUMN a a bigint                       | {}
                    DROP `key`, DROP KEY k, DROP PRIMARY KEY       | {key=}
                    ALTER a DROP DEFAULT, DROP FOREIGN KEY f       | {}
                    ADD `drop a` int COMMENT 'it''s to change a b' | {}
                    ADD dropped int, ADD changes int               | {}
                    """)
    void onlyRenamedAndDroppedColumnsAreFound(String clauses, String names) {
        assertThat(new TreeMap<>(ColumnEdits.in("ALTER TABLE t " + clauses))).hasToString(names);
    }
}
