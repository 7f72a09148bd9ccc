package io.tidemark.common.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrefixSortTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 255, 256, 5_000})
    void itAgreesWithAStableSortByWholeKeys(int size) {
        Random random = new Random(size);
        byte[] alphabet = {0, 1, Byte.MAX_VALUE, Byte.MIN_VALUE, -1};
        for (int shared : List.of(0, 11)) {
            List<byte[]> keys = new ArrayList<>();
            for (int i = 0; i < size; i++) {
                byte[] key = new byte[shared + random.nextInt(12)];
                for (int at = shared; at < key.length; at++) {
                    key[at] = alphabet[random.nextInt(random.nextBoolean() ? 1 : alphabet.length)];
                }
                keys.add(key);
            }

            // Lists compare arrays by identity, so equal keys must keep their order.
            assertThat(PrefixSort.sorted(keys, key -> key))
                    .isEqualTo(keys.stream().sorted(Arrays::compareUnsigned).toList());
        }
    }
}
