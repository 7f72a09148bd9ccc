package io.tidemark.cli.local;

import static java.util.stream.Collectors.toSet;

import io.tidemark.cli.console.ProcessFolder;
import io.tidemark.common.runtime.ResourceNames;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The jobs that this user's processes run on this machine, with or without {@code --state}. Each
 * leaves an empty file in its scratch folder for each table and topic that it uses.
 */
public final class RunningJobs {
    private RunningJobs() {}

    static void enter(LocalScript script, Path scratch) throws IOException {
        for (String sign : signsOf(script)) {
            Files.createFile(scratch.resolve(sign));
        }
    }

    /** Whether a job of that name uses any of the script's tables and topics. */
    public static boolean includes(LocalScript script) {
        Set<String> signs = signsOf(script);
        return ProcessFolder.own().allInUse().stream()
                .flatMap(
                        process ->
                                Stream.ofNullable(process.toFile().listFiles()).flatMap(Stream::of))
                .anyMatch(
                        scratch ->
                                signs.stream().anyMatch(sign -> new File(scratch, sign).exists()));
    }

    private static Set<String> signsOf(LocalScript script) {
        return script.plan().endpoints().stream()
                .map(
                        endpoint ->
                                ResourceNames.of(script.name(), endpoint.name(), endpoint.server()))
                .collect(toSet());
    }
}
