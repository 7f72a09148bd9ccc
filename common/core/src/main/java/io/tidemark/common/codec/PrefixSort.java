package io.tidemark.common.codec;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/**
 * A stable sort by byte strings. It sorts numbers made of their first bytes that differ, and
 * compares whole strings only where those are equal. That spares most of the cache misses.
 */
public final class PrefixSort {
    private PrefixSort() {}

    public static <T> List<T> sorted(List<T> items, Function<T, byte[]> keyOf) {
        int shared = sharedLength(items, keyOf);
        long placeMask = -1L >>> Long.numberOfLeadingZeros(items.size() | 1L);
        long[] order = new long[items.size()];
        Arrays.setAll(
                order,
                place -> (prefix(keyOf.apply(items.get(place)), shared) & ~placeMask) | place);
        Arrays.sort(order);
        Comparator<T> byKey =
                (one, other) -> Arrays.compareUnsigned(keyOf.apply(one), keyOf.apply(other));
        List<T> sorted = new ArrayList<>(order.length);
        int tiedFrom = 0;
        for (int next = 1; next <= order.length; next++) {
            sorted.add(items.get((int) (order[next - 1] & placeMask)));
            if (next == order.length || ((order[next] ^ order[tiedFrom]) & ~placeMask) != 0) {
                if (next - tiedFrom > 1) {
                    sorted.subList(tiedFrom, next).sort(byKey);
                }
                tiedFrom = next;
            }
        }
        return sorted;
    }

    private static <T> int sharedLength(List<T> items, Function<T, byte[]> keyOf) {
        byte[] first = items.isEmpty() ? new byte[0] : keyOf.apply(items.get(0));
        int shared = first.length;
        for (T item : items) {
            int differsAt = Arrays.mismatch(first, keyOf.apply(item));
            shared = differsAt < 0 ? shared : Math.min(shared, differsAt);
        }
        return shared;
    }

    /** Eight bytes, as a signed number that sorts as they do. */
    private static long prefix(byte[] key, int from) {
        long prefix = 0;
        for (int at = from; at < from + Long.BYTES; at++) {
            prefix = (prefix << Byte.SIZE) | (at < key.length ? key[at] & 0xff : 0);
        }
        return prefix ^ Long.MIN_VALUE;
    }
}
