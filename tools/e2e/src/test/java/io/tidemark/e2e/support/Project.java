package io.tidemark.e2e.support;

import java.nio.file.Path;

/** The checkout that is being tested. */
public final class Project {
    public static final Path HOME = Path.of(System.getProperty("tidemark.home"));
    public static final Path SQL = HOME.resolve("sql");

    private Project() {}

    public static Path jar(String job) {
        return HOME.resolve("target/tidemark-" + job + ".jar");
    }

    public static String script(String job) {
        return SQL.resolve(job + ".sql").toString();
    }
}
