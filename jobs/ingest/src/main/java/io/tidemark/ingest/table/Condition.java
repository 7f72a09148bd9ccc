package io.tidemark.ingest.table;

import java.util.List;
import java.util.stream.Stream;

/** A query or a part of its WHERE clause, with the values of its parameters. */
public record Condition(String sql, List<String> values) {
    public static final Condition ALWAYS = new Condition("1 = 1", List.of());

    public static Condition of(String sql, String... values) {
        return new Condition(sql, List.of(values));
    }

    public Condition and(Condition other) {
        return join("AND", other);
    }

    public Condition or(Condition other) {
        return join("OR", other);
    }

    private Condition join(String operator, Condition other) {
        return new Condition(
                "(" + sql + ") " + operator + " (" + other.sql + ")",
                Stream.concat(values.stream(), other.values.stream()).toList());
    }
}
