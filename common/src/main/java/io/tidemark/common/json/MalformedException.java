package io.tidemark.common.json;

/** A record cannot be read. The message becomes the detail of its reject. */
public final class MalformedException extends Exception {
    private static final long serialVersionUID = 1L;

    private final boolean stopsSource;

    public MalformedException(String detail) {
        this(detail, false);
    }

    private MalformedException(String detail, boolean stopsSource) {
        super(detail, null, false, false);
        this.stopsSource = stopsSource;
    }

    public String detail() {
        return String.valueOf(getMessage());
    }

    /** The same fault, where it lies in the table's options and so would cost many good rows. */
    MalformedException stoppingSource() {
        return new MalformedException(detail(), true);
    }

    boolean stopsSource() {
        return stopsSource;
    }

    MalformedException inColumn(String name) {
        return new MalformedException("column '" + name + "': " + detail(), stopsSource);
    }
}
