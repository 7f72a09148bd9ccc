package io.tidemark.merge.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapacityTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    POSTGRESQL | smallint                       | bigint
                    POSTGRESQL | integer                        | numeric(12,2)
                    POSTGRESQL | numeric(6,2)                   | numeric
                    POSTGRESQL | integer                        | double precision
                    POSTGRESQL | character varying(5)           | text
                    POSTGRESQL | character(3)                   | character varying(3)
                    POSTGRESQL | integer[]                      | bigint[]
                    POSTGRESQL | date                           | timestamp without time zone
                    POSTGRESQL | timestamp(3) without time zone | timestamp with time zone
                    POSTGRESQL | uuid                           | text
                    MYSQL      | int unsigned                   | bigint
                    MYSQL      | enum('a')                      | enum('a','b)')
                    MYSQL      | text                           | longtext
                    MYSQL      | datetime                       | datetime(6)
                    CLICKHOUSE | Nullable(UInt8)                | Nullable(Int16)
                    """)
    void aWiderTypeHoldsANarrowerOneAndNotTheReverse(
            DatabaseProduct product, String narrow, String wide) {
        assertThat(Capacity.of(wide, product).holds(Capacity.of(narrow, product))).isTrue();
        assertThat(Capacity.of(narrow, product).holds(Capacity.of(wide, product))).isFalse();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    POSTGRESQL | numeric(6,4) | integer          | Decimal(14, 4)
                    MYSQL      | tinyint      | tinyint unsigned | Decimal(3, 0)
                    MYSQL      | enum('a')    | enum('b')        | enum('a','b')
                    POSTGRESQL | bigint       | double precision |
                    POSTGRESQL | json         | jsonb            |
                    POSTGRESQL | bytea        | text             |
                    """)
    void ofTwoThatOverlapOnlyNumbersAndEnumsHaveAUnion(
            DatabaseProduct product, String one, String other, String union) {
        assertThat(Capacity.of(one, product).holds(Capacity.of(other, product))).isFalse();
        assertThat(Capacity.of(other, product).holds(Capacity.of(one, product))).isFalse();
        assertThat(Capacity.union(one, other, product)).isEqualTo(Optional.ofNullable(union));
    }
}
