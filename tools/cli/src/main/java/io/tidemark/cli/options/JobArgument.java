package io.tidemark.cli.options;

import java.nio.file.Files;
import java.nio.file.Path;

/** An argument that names a job, by its {@code tidemark.name} or by its script. */
public final class JobArgument {
    public static final String DESCRIPTION = "A job's 'tidemark.name', or its script.";

    private JobArgument() {}

    public static boolean isScript(String job) {
        return job.endsWith(".sql") || (job.contains("/") && Files.isRegularFile(Path.of(job)));
    }
}
