package io.tidemark.common.codec;

import io.tidemark.common.error.UnusableStateException;

/**
 * The name and versions of something that outlives a job. Every stored value starts with its
 * version. {@code tools/e2e/src/test/resources/stored/formats.txt} lists them all. Code that runs
 * in Flink uses the subclass {@code StoredFormat}; this class is for the window engine, which needs
 * nothing of Flink.
 */
public class VersionedFormat {
    private final String name;
    private final int oldest;
    private final int version;

    /** This release writes {@code version}, and reads all from {@code oldest} up to that. */
    public VersionedFormat(String name, int oldest, int version) {
        this.name = name;
        this.oldest = oldest;
        this.version = version;
    }

    public String name() {
        return name;
    }

    public int version() {
        return version;
    }

    protected RuntimeException refusal(String message) {
        return new UnusableStateException(message);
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
            throw refusal(
                    "the stored %s has format version %d, but this release reads only up to version %d. Use the release that wrote it, or a later one."
                            .formatted(name, storedVersion, version));
        } else if (storedVersion > 0 && storedVersion < oldest) {
            throw refusal(
                    "the stored %s has format version %d, but this release reads nothing older than version %d. No release wrote it. Use the build that did, or start a new job into new targets."
                            .formatted(name, storedVersion, oldest));
        }
    }
}
