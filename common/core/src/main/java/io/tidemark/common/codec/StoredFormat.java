package io.tidemark.common.codec;

import io.tidemark.common.error.NonRecoverableException;

/** A versioned format whose refusal ends the job, since a restart would meet the same bytes. */
public final class StoredFormat extends VersionedFormat {
    public StoredFormat(String name, int oldest, int version) {
        super(name, oldest, version);
    }

    /** A format of which only one version is read. */
    public StoredFormat(String name, int version) {
        this(name, version, version);
    }

    @Override
    protected RuntimeException refusal(String message) {
        return new NonRecoverableException(message);
    }
}
