package io.tidemark.cli.operate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tidemark.common.change.Reject;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.rejects.RejectReader;
import io.tidemark.common.settings.Settings;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;

/** Reads the committed files of a folder of rejects. */
final class RejectFolder {
    private RejectFolder() {}

    /** Gives those of one job, file by file. False if there is no such folder. */
    static boolean read(Path folder, String job, Consumer<Reject> reader) {
        RejectReader lines = new RejectReader(job);
        try {
            if (!folder.getFileSystem().exists(folder)) {
                return false;
            }
            for (FileStatus file : filesIn(folder)) {
                // Bytes as they are, so that the parser can say what is wrong with them.
                try (BufferedReader in =
                        new BufferedReader(
                                new InputStreamReader(
                                        folder.getFileSystem().open(file.getPath()), ISO_8859_1))) {
                    long number = 0;
                    for (String line = in.readLine(); line != null; line = in.readLine()) {
                        lines.read(
                                        line.getBytes(ISO_8859_1),
                                        file.getPath().getPath() + ":" + ++number)
                                .ifPresent(reader);
                    }
                }
            }
        } catch (IOException e) {
            throw new NonRecoverableException(
                    "cannot read the rejects in %s: %s. Run the command as the job's user, where that folder is mounted; or copy it, and give -D %s the copy."
                            .formatted(
                                    folder,
                                    StringUtils.substringBefore(Causes.describe(e), ". "),
                                    Settings.REJECTS_PATH.key()));
        }
        return true;
    }

    private static List<FileStatus> filesIn(Path folder) throws IOException {

        FileStatus[] all = folder.getFileSystem().listStatus(folder);
        if (all == null) {
            throw new IOException("it cannot be listed");
        }
        return Stream.of(all)
                .filter(file -> !file.isDir() && file.getPath().getName().startsWith("part-"))
                .sorted(
                        Comparator.comparingLong(FileStatus::getModificationTime)
                                .thenComparing(file -> file.getPath().getName()))
                .toList();
    }
}
