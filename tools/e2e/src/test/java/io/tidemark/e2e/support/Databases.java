package io.tidemark.e2e.support;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;

/** The statements that connect a script to a test's database. */
public final class Databases {
    private Databases() {}

    public static String connect(
            String name, String connector, TestDatabase database, String... more) {
        return "CREATE DATABASE %s WITH ('connector' = '%s', 'url' = '%s', %s%s);\n"
                .formatted(
                        name,
                        connector,
                        database.url(),
                        database.login(),
                        Stream.of(more).map(option -> ", " + option).collect(joining()));
    }

    /** A job of a new name, which reads {@code shop} and writes {@code dw}. */
    public static String shopAndWarehouse(TestDatabase database, String... warehouseOptions) {
        return "SET 'tidemark.name' = '"
                + Servers.freshName("job")
                + "';\n"
                + connect("shop", "capture", database)
                + connect("dw", "merge", database, warehouseOptions);
    }
}
