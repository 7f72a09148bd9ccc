package io.tidemark.common.format.message;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values as people and other tools write them, where no schema block explains them. */
class ValueSpellingsTest {
    private static String bare(String type, String value) {
        return new TestMessages("x " + type).read("{'x':" + value + "}");
    }

    private static String debezium(String connector, String type, String value) {
        return new TestMessages("x " + type)
                .read(
                        "{'op':'c','after':{'x':%s},'source':{'connector':'%s'}}"
                                .formatted(value, connector));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    TIMESTAMP(3)     | '2025/06/01 8:00'                      | 2025-06-01 08:00:00
                    TIMESTAMP(3)     | '2025-6-1 8:00:05.25'                  | 2025-06-01 08:00:05.25
                    TIMESTAMP(3)     | '2025-06-01 8:00'                      | 2025-06-01 08:00:00
                    TIMESTAMP(3)     | '2025.06.01 08:00'                     | 2025-06-01 08:00:00
                    TIMESTAMP(3)     | '2025年6月1日 8:00'                     | 2025-06-01 08:00:00
                    TIMESTAMP(3)     | '1.6.2025 08:00'                       | 2025-06-01 08:00:00
                    TIMESTAMP(3)     | '01.06.2025, 08:00:00'                 | 2025-06-01 08:00:00
                    TIMESTAMP(3)     | '1-Jun-2025'                           | 2025-06-01 00:00:00
                    TIMESTAMP(3)     | '01-JUN-2025 12:05 am'                 | 2025-06-01 00:05:00
                    TIMESTAMP(3)     | '1 June 2025  20:00'                   | 2025-06-01 20:00:00
                    TIMESTAMP(3)     | 'Jun 1, 2025 8:00 AM'                  | 2025-06-01 08:00:00
                    TIMESTAMP(3)     | 'Jun 1, 2025, 8:00:00\\u202fPM'        | 2025-06-01 20:00:00
                    TIMESTAMP(3)     | 'Sunday, June 1, 2025 8:00PM'          | 2025-06-01 20:00:00
                    TIMESTAMP(3)     | 'Sun, 01 Jun 2025 08:00:00 GMT'        | 2025-06-01 08:00:00
                    TIMESTAMP(3)     | '6/13/2025'                            | 2025-06-13 00:00:00
                    TIMESTAMP(3)     | '13/06/2025 8:00'                      | 2025-06-13 08:00:00
                    TIMESTAMP(3)     | '13-06-2025 8:00'                      | 2025-06-13 08:00:00
                    TIMESTAMP(3)     | '6/6/2025 8:00'                        | 2025-06-06 08:00:00
                    TIMESTAMP_LTZ(3) | '2025/06/01 8:00 UTC'                  | 2025-06-01 08:00:00Z
                    TIMESTAMP_LTZ(3) | '1.6.2025 10:00 +02:00'                | 2025-06-01 08:00:00Z
                    TIMESTAMP_LTZ(3) | '2025/06/01 10:00:00+02'               | 2025-06-01 08:00:00Z
                    DATE             | 'Jun 1, 2025'                          | 2025-06-01
                    DATE             | '13/06/2025 0:00'                      | 2025-06-13
                    DATE             | '2017-09-15Z'                          | 2017-09-15
                    TIME(3)          | '04:05:11.789Z'                        | 04:05:11.789
                    TIME(3)          | '06:05:11+02'                          | 04:05:11
                    TIME(3)          | '8:00'                                 | 08:00:00
                    TIME(3)          | '8:00:05 PM'                           | 20:00:05
                    TIME(3)          | 14711789000                            | 04:05:11.789
                    TIME(3)          | 14711789000000                         | 04:05:11.789
                    TIME(3)          | 14711789                               | 04:05:11.789
                    TIME(6)          | 60000000                               | 00:01:00
                    BOOLEAN          | 't'                                    | true
                    BOOLEAN          | 'f'                                    | false
                    BOOLEAN          | 'TRUE'                                 | true
                    BOOLEAN          | 'Yes'                                  | true
                    BOOLEAN          | 'N'                                    | false
                    TIMESTAMP(6)     | 1748764800000                          | 2025-06-01 08:00:00
                    TIMESTAMP(3)     | 1748764800000000                       | 2025-06-01 08:00:00
                    TIMESTAMP(3)     | '1748764800000000000'                  | 2025-06-01 08:00:00
                    TIMESTAMP(3)     | 1748764800                             | 2025-06-01 08:00:00
                    TIMESTAMP(6)     | 1748764800.25                          | 2025-06-01 08:00:00.25
                    TIMESTAMP(6)     | -315619200000                          | 1960-01-01 00:00:00
                    TIMESTAMP(6)     | 253402300799000                        | 9999-12-31 23:59:59
                    TIMESTAMP(3)     | 32503593600000                         | 2999-12-31 00:00:00
                    TIMESTAMP(3)     | 5000                                   | 1970-01-01 00:00:05
                    DATE             | 1748736000000                          | 2025-06-01
                    DECIMAL(10, 2)   | '1234'                                 | 1234.00
                    """)
    void aSpellingWithOneMeaningIsRead(String type, String value, String expected) {
        assertThat(bare(type, value)).isEqualTo("c[" + expected + "]");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    TIMESTAMP(3)   | '6/1/2025 8:00'         | stop   | 'date-order'
                    DATE           | '01-06-2025'            | stop   | 'date-order'
                    DATE           | '6/13/25'               | reject | four digits
                    DATE           | '1-Jun-25'              | reject | four digits
                    TIMESTAMP(3)   | '1.6.2025T08:00'        | reject | not a valid TIMESTAMP
                    DATE           | '31.6.2025'             | reject | not a valid DATE
                    DATE           | 'Monday, June 1, 2025'  | reject | not a valid DATE
                    TIMESTAMP(3)   | '1.6.2025 13:00 PM'     | reject | not a valid TIMESTAMP
                    TIMESTAMP(3)   | '1.6.2025 8:00 CST'     | reject | not a valid TIMESTAMP
                    TIMESTAMP(3)   | 170000000000000         | reject | 'timestamp-unit'
                    TIMESTAMP(3)   | 800000000               | reject | 'timestamp-unit'
                    DOUBLE         | '1,5'                   | reject | 'decimal-separator'
                    INT            | '1,234'                 | reject | 'decimal-separator'
                    DECIMAL(10, 2) | '1.234,50'              | reject | 'decimal-separator'
                    DECIMAL(10, 2) | 'BOI='                  | stop   | 'decimal-encoding'
                    BIGINT         | 'BOI='                  | stop   | 'decimal-encoding'
                    DECIMAL(10, 2) | 'much'                  | reject | not a valid DECIMAL
                    """)
    void anyOtherNamesItsCause(String type, String value, String outcome, String cause) {
        assertThat(bare(type, value)).startsWith(outcome).contains("column 'x'", cause);
    }

    @Test
    void debeziumsDecimalIsNeverTakenForTheDigitsThatItsBase64LooksLike() {
        for (String base64 : new String[] {"'BOI='", "'AYag'", "'1234'"}) {
            assertThat(debezium("mysql", "DECIMAL(10, 2)", base64))
                    .startsWith("stop: f:3")
                    .contains("'decimal-encoding'");
        }
        assertThat(debezium("mysql", "DECIMAL(10, 2)", "'12.50'")).isEqualTo("c[12.50]");
        assertThat(new TestMessages("x DECIMAL(10, 2)").read("{'x':'AYag'}", "{'x':'AYag'}"))
                .as("a flattened row")
                .startsWith("stop");
    }

    @Test
    void debeziumCountsNoSecondsAndMySqlsTimesInMicroseconds() {
        assertThat(debezium("mysql", "TIMESTAMP(3)", "1728000000"))
                .isEqualTo("c[1970-01-21 00:00:00]");
        assertThat(debezium("mysql", "TIME(0)", "60000000")).isEqualTo("c[00:01:00]");
    }

    @Test
    void ourOwnMessagesAreReadWithoutAGuess() {
        assertThat(debezium("tidemark", "DECIMAL(10, 2)", "'1234'")).isEqualTo("c[1234.00]");
        assertThat(debezium("tidemark", "TIMESTAMP(6)", "1728000000000"))
                .isEqualTo("c[1970-01-21 00:00:00]");
    }
}
