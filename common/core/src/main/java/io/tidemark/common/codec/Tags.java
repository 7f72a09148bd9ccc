package io.tidemark.common.codec;

/** The first byte of each value that {@link ByteWriter} writes. */
final class Tags {
    static final int NULL = 0;
    static final int DOUBLE = 1;
    static final int STRING = 2;
    static final int TIMESTAMP = 3;

    /** A number from zero up has this tag plus its length; a negative one, 0x7f less its length. */
    static final int ZERO = 0x80;

    private Tags() {}

    static int numberLength(int tag) {
        return tag >= ZERO ? tag - ZERO : ZERO - 1 - tag;
    }
}
