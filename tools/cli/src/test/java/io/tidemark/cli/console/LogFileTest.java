package io.tidemark.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A process chooses its log once, so each test starts one. */
class LogFileTest {
    private static final int MIB = 1 << 20;

    @TempDir Path folder;

    /** Logs so many numbered lines of 1 MiB, and then Flink's warnings of two metrics. */
    public static void main(String[] args) {
        LogFile.choose();
        Logger log = LoggerFactory.getLogger(LogFileTest.class);
        String filler = "x".repeat(MIB);
        for (int line = 1; line <= Integer.parseInt(args[0]); line++) {
            log.info("line {} {}", line, filler);
        }
        for (String metric : List.of("pendingCommittables", "rowsIn")) {
            LoggerFactory.getLogger("org.apache.flink.metrics.MetricGroup")
                    .warn(
                            "Name collision: Group already contains a Metric with the name '{}'."
                                    + " Metric will not be reported.",
                            metric);
        }
    }

    private void log(int mebibytes, Map<String, String> environment) throws Exception {
        ProcessBuilder builder =
                new ProcessBuilder(
                                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                                "-XX:TieredStopAtLevel=1",
                                "-Djava.io.tmpdir=" + folder,
                                // Flink's test jars bring a configuration that would win.
                                "-Dlog4j2.configurationFile=log4j2.properties",
                                LogFileTest.class.getName(),
                                String.valueOf(mebibytes))
                        .redirectErrorStream(true);
        builder.environment().remove("TIDEMARK_LOG");
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        builder.environment().putAll(environment);
        Process process = builder.start();

        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8)).isEmpty();
        assertThat(process.waitFor()).isZero();
    }

    private static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }

    private static String permissions(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }

    @Test
    void theLogKeepsItsNewestLinesInTenPrivateFilesOfTwentyMebibytes() throws Exception {
        Path log = folder.resolve("50%done/job.log");

        log(230, Map.of("TIDEMARK_LOG", log.toString()));

        List<Path> files = filesIn(log.getParent());
        assertThat(files)
                .containsExactlyElementsOf(
                        IntStream.range(0, 10)
                                .mapToObj(age -> age == 0 ? log : Path.of(log + "." + age))
                                .toList());
        for (Path file : files) {
            assertThat(permissions(file)).as("%s", file).isEqualTo("rw-------");
            assertThat(Files.size(file)).isLessThan(21 * MIB);
        }
        assertThat(Files.readAllLines(files.get(1)).get(0).substring(0, 100)).contains("line 201 ");
        assertThat(Files.readAllLines(log).stream().filter(line -> line.length() < MIB))
                .as("only the warning that Flink repeats at each checkpoint is dropped")
                .singleElement()
                .asString()
                .contains("WARN", "'rowsIn'");
    }

    @Test
    void aLinkKeepsItsNameAndItsTargetsPermissions() throws Exception {
        Path target = Files.createFile(folder.resolve("target"));
        Files.setPosixFilePermissions(target, PosixFilePermissions.fromString("rw-r-----"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), target);

        log(25, Map.of("TIDEMARK_LOG", link.toString()));

        assertThat(filesIn(folder)).containsExactly(link, target);
        assertThat(Files.size(target)).isGreaterThan(25 * MIB);
        assertThat(permissions(target)).isEqualTo("rw-r-----");
    }

    @Test
    void aTemporaryLogIsRemovedAtExitWithItsOlderFiles() throws Exception {
        log(25, Map.of());

        assertThat(folder).isEmptyDirectory();
    }
}
