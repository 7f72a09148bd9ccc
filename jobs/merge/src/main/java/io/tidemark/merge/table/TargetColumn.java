package io.tidemark.merge.table;

/**
 * A column of a table that exists.
 *
 * @param type as its database spells it
 * @param required whether a row that gives it no value is refused
 * @param computed whether the database fills it, and takes no value for it
 * @param digits how many it keeps after the point of a number or of the seconds
 */
public record TargetColumn(
        String name,
        String type,
        TypeFamily family,
        boolean required,
        boolean computed,
        int digits,
        boolean holdsMicroseconds) {
    /** The digits of a column that never rounds: it stores a value exactly, or fails. */
    public static final int ALL_DIGITS = 1_000;

    /** The digits of a date. */
    public static final int NO_TIME = -1;

    /** Only PostgreSQL has such types. */
    public boolean isArray() {
        return type.endsWith("[]");
    }
}
