package io.tidemark.common.format;

import io.tidemark.common.change.Change;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A record cannot be read. The message becomes the detail of its reject. */
public final class MalformedException extends Exception {
    private final boolean stopsSource;
    private final boolean inValue;
    private final transient @Nullable Change removal;

    public MalformedException(String detail) {
        this(detail, false, false, null);
    }

    private MalformedException(
            String detail, boolean stopsSource, boolean inValue, @Nullable Change removal) {
        super(detail, null, false, false);
        this.stopsSource = stopsSource;
        this.inValue = inValue;
        this.removal = removal;
    }

    public String detail() {
        return String.valueOf(getMessage());
    }

    /**
     * A copy that fails the job, for an error that a table option fixes and that many rows share.
     */
    MalformedException stoppingSource() {
        return new MalformedException(detail(), true, inValue, removal);
    }

    public boolean stopsSource() {
        return stopsSource;
    }

    MalformedException inColumn(String name) {
        return new MalformedException(
                "column '" + name + "': " + detail(), stopsSource, true, removal);
    }

    /** Whether a column has a value that its type cannot hold. */
    public boolean isInValue() {
        return inValue;
    }

    public MalformedException removing(@Nullable Change delete) {
        return new MalformedException(detail(), stopsSource, inValue, delete);
    }

    /** The delete to emit after the reject, for the row that the bad record was to replace. */
    public Optional<Change> removal() {
        return Optional.ofNullable(removal);
    }
}
