package io.tidemark.common.codec;

import io.tidemark.common.error.NonRecoverableException;

/**
 * The name and versions of something that outlives a job. Every stored value starts with its
 * version. docs/formats.md lists them all.
 *
 * @param oldest the oldest version that this release reads
 * @param version the version that it writes
 */
public record StoredFormat(String name, int oldest, int version) {
    /** A format of which only one version is read. */
    public StoredFormat(String name, int version) {
        this(name, version, version);
    }

    public ByteWriter writer() {
        return new ByteWriter().writeLong(version);
    }

    /** Checks the version, and gives a reader that stands behind it. */
    public ByteReader reader(byte[] stored) {
        ByteReader reader = new ByteReader(stored);
        check(reader.readLong());
        return reader;
    }

    /** Refuses a version that this release does not read. 0 stands for none, and passes. */
    public void check(long storedVersion) {
        if (storedVersion > version) {
            throw new NonRecoverableException(
                    "the stored %s has format version %d, but this release reads only up to version %d. Use the release that wrote it, or a later one."
                            .formatted(name, storedVersion, version));
        } else if (storedVersion > 0 && storedVersion < oldest) {
            throw new NonRecoverableException(
                    "the stored %s has format version %d, but this release reads nothing older than version %d. No release wrote it. Use the build that did, or start a new job into new targets."
                            .formatted(name, storedVersion, oldest));
        }
    }
}
