package io.tidemark.e2e.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The checkout that is being tested. */
public final class Project {
    public static final Path HOME = Path.of(System.getProperty("tidemark.home"));
    public static final Path SQL = HOME.resolve("sql");

    private Project() {}

    /** Every Java file of every module. */
    public static List<Path> javaSources() throws IOException {
        List<Path> sources = new ArrayList<>();
        for (String module : Manual.matches("<module>(.*)</module>", HOME.resolve("pom.xml"))) {
            Path folder = HOME.resolve(module).resolve("src");
            if (Files.exists(folder)) {
                try (Stream<Path> files = Files.walk(folder)) {
                    files.filter(file -> file.toString().endsWith(".java")).forEach(sources::add);
                }
            }
        }
        return sources;
    }

    public static Path jar(String job) {
        return HOME.resolve("target/tidemark-" + job + ".jar");
    }

    public static String script(String job) {
        return SQL.resolve(job + ".sql").toString();
    }
}
