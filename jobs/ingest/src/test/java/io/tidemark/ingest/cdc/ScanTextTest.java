package io.tidemark.ingest.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScanTextTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    float4   | 0.1                         | 0.10000000149011612
                    float4   | -Infinity                   | -Infinity
                    bytea    | \\x01ff                      | Af8=
                    _bool    | {t,NULL,f}                  | [true,null,false]
                    _numeric | [0:2]={1.50,NaN,-2}         | [1.50,"NaN",-2]
                    _int4    | {{1,2},{3,4}}               | [[1,2],[3,4]]
                    _text    | {}                          | []
                    _text    | {1,"NULL","","a,\\"}\\\\",北} | ["1","NULL","","a,\\"}\\\\","北"]
                    """)
    void aValueIsSpeltAsAScanHasIt(String type, String logged, String scanned) {
        assertThat(ScanText.of(type).apply(logged)).isEqualTo(scanned);
    }
}
