package io.tidemark.cli.cluster;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/** The jars that were uploaded to a cluster. Each is named by its content, and sent once. */
record JobJars(FlinkRest rest) {
    /**
     * The jar of all jobs: in a release under {@code jars}, and in a checkout under {@code target}.
     */
    static Path bundled() {
        Path home = Path.of(System.getProperty("tidemark.home", "."));
        return home.resolve(Files.isDirectory(home.resolve("jars")) ? "jars" : "target")
                .resolve("tidemark-all.jar");
    }

    /** Uploads the jar unless the cluster has it, and returns the cluster's id for it. */
    String provide(Path jar) {
        try {
            String name = "tidemark-" + hashOf(jar) + ".jar";
            Optional<String> uploaded = ids().filter(id -> id.endsWith("_" + name)).findFirst();
            if (uploaded.isPresent()) {
                return uploaded.get();
            }
            String path = rest.upload("/jars/upload", name, jar).path("filename").asText();
            return path.replaceFirst(".*/", "");
        } catch (IOException e) {
            throw new ScriptException(
                    "cannot read the job jar "
                            + jar
                            + ". Build it with 'mvn package -DskipTests', or name one with --jar.");
        }
    }

    /** A JobManager forgets its jars when it restarts, unless it has a {@code web.upload.dir}. */
    boolean has(String id) {
        return ids().anyMatch(id::equals);
    }

    private Stream<String> ids() {
        try {
            return rest.get("/jars")
                    .path("files")
                    .valueStream()
                    .map(file -> file.path("id").asText());
        } catch (NonRecoverableException e) {
            throw new NonRecoverableException(
                    "the cluster at %s takes no jars: it runs one application, or 'web.submit.enable' is off. Name a session cluster, or use 'flink run'."
                            .formatted(rest));
        }
    }

    private static String hashOf(Path jar) throws IOException {
        try (InputStream in = Files.newInputStream(jar)) {
            return DigestUtils.sha256Hex(in).substring(0, 16);
        }
    }
}
