package io.tidemark.merge.table;

/**
 * A column of a table that exists.
 *
 * @param type as its database spells it
 * @param required whether a row that gives it no value is refused
 */
public record Column(
        String name, String type, Family family, boolean required, boolean holdsMicroseconds) {}
