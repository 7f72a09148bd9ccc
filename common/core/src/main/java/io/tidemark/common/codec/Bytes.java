package io.tidemark.common.codec;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * An immutable byte string that can be a key of Flink state. Its hash code picks its key group, so
 * it is part of the stored format and must never change.
 */
public final class Bytes {
    public static final Bytes EMPTY = new Bytes(new byte[0]);

    private final byte[] array;
    private int hash;

    /** Takes the array over; nobody may change it afterwards. */
    public Bytes(byte[] array) {
        this.array = array;
    }

    public byte[] array() {
        return array;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Bytes that && Arrays.equals(array, that.array);
    }

    @Override
    public int hashCode() {
        if (hash == 0) {
            // FNV-1a. Arrays.hashCode collides heavily on the small numbers that keys are made of.
            int fnv = 0x811c9dc5;
            for (byte b : array) {
                fnv = (fnv ^ (b & 0xff)) * 0x01000193;
            }
            hash = fnv;
        }
        return hash;
    }

    @Override
    public String toString() {
        return HexFormat.of().formatHex(array);
    }
}
