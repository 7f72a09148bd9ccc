package io.tidemark.e2e.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** A script NAME.sql that prints its changes, and beside it its savepoint in the folder NAME. */
public record StoredJob(Path sample, String name, Path folder) {
    public boolean isMissing() {
        return !Files.exists(sample.resolve(name));
    }

    public Cli start(String definition, String... more) throws IOException {
        return Cli.start(
                folder,
                Files.readString(sample.resolve(name + ".sql")),
                Stream.concat(
                                Stream.of(
                                        "--state",
                                        folder.resolve("state").toString(),
                                        "--canonical",
                                        "--output",
                                        "csv",
                                        "-D",
                                        definition),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    public Cli resume(String definition, String... more) throws IOException {
        return resume(Map.of(), definition, more);
    }

    /** With the texts of this run's servers in place of their stand-ins. */
    public Cli resume(Map<String, String> standIns, String definition, String... more)
            throws IOException {
        Path copy = state().resolve("savepoints/sample");
        FileUtils.copyDirectory(sample.resolve(name).toFile(), copy.toFile());
        StoredSavepoint.replace(copy, standIns);
        return start(definition, more);
    }

    /** Stores the savepoint of a run that has stopped, and fails the test. */
    public void keep() throws IOException {
        keep(Map.of());
    }

    /** With a stand-in for each text that only this run's servers have. */
    public void keep(Map<String, String> standIns) throws IOException {
        StoredSavepoint.keep(state(), folder, sample.resolve(name));
        StoredSavepoint.replace(sample.resolve(name), standIns);
        throw new AssertionError(
                "The sample "
                        + name
                        + " was missing and has been written. Commit it, and run again.");
    }

    private Path state() {
        return folder.resolve("state/" + name);
    }

    /** The changes that were printed, as in "+I,time,1,1". */
    public static List<String> changes(Cli job) {
        return job.out()
                .lines()
                .filter(line -> !line.startsWith("op,"))
                .map(line -> line.replace("'", ""))
                .toList();
    }
}
