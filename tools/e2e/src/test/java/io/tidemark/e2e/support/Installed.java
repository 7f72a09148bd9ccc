package io.tidemark.e2e.support;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/** Finds what a test needs from outside the build. */
public final class Installed {
    private Installed() {}

    /** The folder that a variable names. Skips the test if it is not set, except in CI. */
    public static Path folder(String variable, String meaning) {
        String folder = System.getenv(variable);
        String missing = "Set " + variable + " to " + meaning + ".";
        if (System.getenv("CI") == null) {
            Assumptions.assumeTrue(folder != null, missing);
        }
        return Path.of(requireNonNull(folder, missing));
    }
}
