package io.tidemark.cli.subscribe;

import static java.util.Objects.requireNonNull;

import io.tidemark.cli.output.OutputFormat;
import io.tidemark.cli.topics.SubscriptionRequest;
import io.tidemark.cli.topics.TopicInfo;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes each message to a file exactly once. A {@link FilePosition} beside the file records how
 * many of its bytes are durable. The next run truncates the rest, and reads those messages again.
 */
final class ResumableFile implements Destination {
    private static final Logger LOG = LoggerFactory.getLogger(ResumableFile.class);
    private static final Duration MAX_SAVE_INTERVAL = Duration.ofSeconds(1);

    private static final int CHECKED_BYTES = 4 << 10;

    /** Start a background sync after this many bytes, so that a save has little to wait for. */
    private static final int SYNC_AHEAD_BYTES = 8 << 20;

    private final Path file;
    private final Path positionFile;
    private final String output;
    private final FileChannel channel;
    private final boolean created;
    private @Nullable FilePosition saved;
    private CompletableFuture<?> syncing = CompletableFuture.completedFuture(null);
    private long unsyncedBytes;

    private ResumableFile(Path file, OutputFormat format) throws IOException {
        this.file = file;
        this.positionFile = file.resolveSibling(file.getFileName() + ".position");
        this.output = format.name().toLowerCase(Locale.ROOT);
        this.created = Files.notExists(file);
        if (created) {
            Files.deleteIfExists(positionFile);
        } else if (!Files.isRegularFile(file)) {
            throw new ScriptException(file + " is no plain file. Give --to the name of one.");
        }
        this.channel =
                FileChannel.open(
                        file,
                        StandardOpenOption.CREATE,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE);
    }

    static ResumableFile open(Path file, String topic, OutputFormat format) throws IOException {
        ResumableFile opened;
        try {
            opened = new ResumableFile(file, format);
        } catch (IOException e) {
            throw new ScriptException(
                    "cannot write %s. Give --to a file in a folder that exists, and that this user may write."
                            .formatted(file));
        }
        try {
            opened.claim(topic);
            return opened;
        } catch (IOException | RuntimeException e) {
            opened.channel.close();
            throw e;
        }
    }

    private void claim(String topic) throws IOException {
        if (channel.tryLock() == null) {
            throw new NonRecoverableException(
                    "another process writes " + file + ". Stop it, or give this one another file.");
        } else if (Files.notExists(positionFile)) {
            if (channel.size() > 0) {
                throw new ScriptException(
                        "%s holds other data, since it has no %s beside it. Move it away, or name another file."
                                .formatted(file, positionFile.getFileName()));
            }
            return;
        }
        saved = FilePosition.read(positionFile);
        if (!saved.topic().equals(topic) || !saved.output().equals(output)) {
            throw new ScriptException(
                    "%s holds topic '%s' as %s. Ask for the same, or name another file."
                            .formatted(file, saved.topic(), saved.output()));
        } else if (channel.size() < saved.length()) {
            throw new NonRecoverableException(
                    "%s has %s bytes, but %s were written to it. Restore it, or remove it to start anew."
                            .formatted(file, channel.size(), saved.length()));
        } else if (checksumBefore(saved.length()) != saved.checksum()) {
            throw new NonRecoverableException(
                    file
                            + " has been changed or replaced since it was written. Restore it, or"
                            + " move it away to start anew.");
        }
    }

    private long checksumBefore(long end) throws IOException {
        ByteBuffer tail = ByteBuffer.allocate((int) Math.min(end, CHECKED_BYTES));
        while (tail.hasRemaining()) {
            if (channel.read(tail, end - tail.remaining()) < 0) {
                throw new IOException("it has been shortened");
            }
        }
        CRC32 checksum = new CRC32();
        checksum.update(tail.flip());
        return checksum.getValue();
    }

    @Override
    public SubscriptionRequest resume(SubscriptionRequest request) {
        return saved == null ? request : request.resumedAt(saved.position(), saved.topicId());
    }

    @Override
    public List<String> header() {
        return saved == null ? List.of() : saved.header();
    }

    @Override
    public Duration saveInterval(Duration commitInterval) {
        return Collections.min(List.of(commitInterval, MAX_SAVE_INTERVAL));
    }

    @Override
    public void begin(TopicInfo topic) {
        try {
            if (saved == null) {
                saved =
                        new FilePosition(
                                topic.name(), topic.id(), output, 0, 0, Map.of(), List.of());
                saved.write(positionFile);
            } else {
                LOG.info(
                        "Resuming topic '{}' in {} at offsets {}, after cutting off {} unsaved"
                                + " bytes.",
                        topic.name(),
                        file,
                        saved.position(),
                        channel.size() - saved.length());
            }
            channel.truncate(saved.length()).position(saved.length());
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void write(LineBuffer lines) {
        try {
            for (ByteBuffer bytes = lines.drain(); bytes.hasRemaining(); ) {
                unsyncedBytes += channel.write(bytes);
            }
        } catch (IOException e) {
            throw failure(e);
        }
        if (unsyncedBytes > SYNC_AHEAD_BYTES && syncing.isDone()) {
            unsyncedBytes = 0;
            // Chained, since the kernel reports a failed write only once.
            syncing = syncing.thenRunAsync(this::sync);
        }
    }

    private void sync() {
        try {
            channel.force(false);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void save(Map<Integer, Long> position, List<String> header) {
        FilePosition last = requireNonNull(saved);
        Map<Integer, Long> all = new HashMap<>(last.position());
        all.putAll(position);
        syncing.join();
        sync();
        try {
            saved =
                    new FilePosition(
                            last.topic(),
                            last.topicId(),
                            output,
                            channel.position(),
                            checksumBefore(channel.position()),
                            all,
                            header);
            saved.write(positionFile);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private NonRecoverableException failure(IOException e) {
        return new NonRecoverableException(
                "cannot write %s: %s. Once that is mended, the same command goes on without a gap."
                        .formatted(file, Causes.describe(e)));
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            if (created && saved == null) {
                Files.deleteIfExists(file);
            }
        }
    }
}
