package io.tidemark.bench.topics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.cli.Tidemark;
import io.tidemark.cli.topics.Frames;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code tidemark serve} in a process of its own, with a heap of 512 MiB. */
final class ServerChild implements AutoCloseable {
    private static final Pattern USED = Pattern.compile("Total +\\d+ +(\\d+)");

    private final Process process;
    private final URI socket;

    ServerChild(String brokers, List<String> topics) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(
                        tool("java"),
                        "-Xmx512m",
                        "-XX:+UseParallelGC",
                        "-XX:+ExitOnOutOfMemoryError",
                        Tidemark.class.getName(),
                        "serve",
                        "--port",
                        "0",
                        // The last round's subscribers may still be leaving.
                        "--max-connections",
                        "512",
                        "-D",
                        "bootstrap.servers=" + brokers,
                        "--topic",
                        String.join(",", topics));
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        builder.environment().remove(Frames.TOKEN_VARIABLE);
        process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
        String ready = requireNonNull(process.inputReader(UTF_8).readLine(), "serve did not start");
        socket = URI.create(ready.replace("ready: http", "ws")).resolve(Frames.PATH);
    }

    private static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    URI socket() {
        return socket;
    }

    /** What its live objects take, in MiB. */
    double heap() throws IOException {
        Process jcmd =
                new ProcessBuilder(
                                tool("jcmd"), String.valueOf(process.pid()), "GC.class_histogram")
                        .start();
        Matcher total = USED.matcher(new String(jcmd.getInputStream().readAllBytes(), UTF_8));
        if (!total.find()) {
            throw new IOException("jcmd does not tell the server's heap");
        }
        return Double.parseDouble(total.group(1)) / (1 << 20);
    }

    @Override
    public void close() throws InterruptedException {
        process.destroy();
        process.waitFor();
    }
}
