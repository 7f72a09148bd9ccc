package io.tidemark.cli.local;

import io.tidemark.cli.console.ProcessFolder;
import io.tidemark.common.connector.Endpoint;
import io.tidemark.common.runtime.ResourceNames;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The jobs that this user's processes run on this machine, with or without {@code --state}. Each
 * leaves an empty file in its scratch folder for each table and topic that it uses.
 */
public final class RunningJobs {
    private static final String ANY_JOB = "";

    private RunningJobs() {}

    static void enter(LocalScript script, Path scratch) throws IOException {
        for (Endpoint endpoint : script.plan().endpoints()) {
            for (String job : List.of(script.name(), ANY_JOB)) {
                Files.write(scratch.resolve(signOf(job, endpoint)), new byte[0]);
            }
        }
    }

    /** Whether a job of that name uses any of the script's tables and topics. */
    public static boolean includes(LocalScript script) {
        return script.plan().endpoints().stream()
                .anyMatch(endpoint -> hasLeft(signOf(script.name(), endpoint)));
    }

    public static boolean anyUses(Endpoint endpoint) {
        return hasLeft(signOf(ANY_JOB, endpoint));
    }

    private static boolean hasLeft(String sign) {
        return ProcessFolder.own().allInUse().stream()
                .flatMap(
                        process ->
                                Stream.ofNullable(process.toFile().listFiles()).flatMap(Stream::of))
                .anyMatch(scratch -> new File(scratch, sign).exists());
    }

    private static String signOf(String job, Endpoint endpoint) {
        // A target goes by its name in the ledger.
        boolean isTarget = endpoint.kind() != Endpoint.Kind.TOPIC && !endpoint.client().isEmpty();
        return ResourceNames.of(
                job, isTarget ? endpoint.client() : endpoint.name(), endpoint.server());
    }
}
