package io.tidemark.common.codec;

import io.tidemark.common.error.NonRecoverableException;

/** The name and version of something that outlives a job. Every stored value starts with it. */
public record StoredFormat(String name, int version) {
    public ByteWriter writer() {
        return new ByteWriter().writeLong(version);
    }

    public ByteReader reader(byte[] stored) {
        ByteReader reader = new ByteReader(stored);
        check(reader.readLong());
        return reader;
    }

    public void check(long storedVersion) {
        if (storedVersion > version) {
            throw new NonRecoverableException(
                    "the stored "
                            + name
                            + " has format version "
                            + storedVersion
                            + ", but this release reads only up to version "
                            + version
                            + ". Use the release that wrote it, or a later one.");
        }
    }
}
