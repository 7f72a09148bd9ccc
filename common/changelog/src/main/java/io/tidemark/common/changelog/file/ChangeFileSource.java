package io.tidemark.common.changelog.file;

import static org.apache.commons.lang3.StringUtils.leftPad;

import io.tidemark.common.change.Event;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Endpoint;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.MessageSource;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.Position;
import io.tidemark.common.files.LineFileSink;
import io.tidemark.common.format.message.MessageReader;
import io.tidemark.common.state.RepairRequest;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.assigners.FileSplitAssigner;
import org.apache.flink.connector.file.src.enumerate.DefaultFileFilter;
import org.apache.flink.connector.file.src.enumerate.FileEnumerator;
import org.apache.flink.connector.file.src.enumerate.NonSplittingRecursiveEnumerator;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Reads a file of JSON lines or CSV, or the files under a folder in the order of their paths. */
public record ChangeFileSource(String location, ChangeFileFormat files, Position declaredAt)
        implements MessageSource {
    @Override
    public Optional<Footprint> footprint() {
        return Optional.of(
                () ->
                        List.of(
                                Endpoint.ofFiles(
                                        Endpoint.Access.READ, location, format().table().name())));
    }

    @Override
    public DataStream<Event> read(
            StreamExecutionEnvironment environment, String uid, RepairRequest reread) {
        Path root = LineFileSink.absolute(location);
        FileSource<Event> source =
                FileSource.forBulkFileFormat(files, root)
                        .setFileEnumerator(filesUnder(root))
                        .setSplitAssigner(InPathOrder::new)
                        .build();
        return ChangeSource.add(source, environment, uid, reread).setParallelism(1);
    }

    @Override
    public MessageReader.Format format() {
        return files.format();
    }

    /**
     * Hidden files are passed over, as they may be half written, unless one is asked for by name.
     */
    private static FileEnumerator.Provider filesUnder(Path root) {
        String named = root.getPath();
        return () ->
                new NonSplittingRecursiveEnumerator(
                        new DefaultFileFilter().or(path -> path.getPath().equals(named)));
    }

    @Override
    public Splits splits() {
        return Splits.ONE_READER;
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        Path path = LineFileSink.absolute(location);
        try {
            for (FileSourceSplit file :
                    filesUnder(path).create().enumerateSplits(new Path[] {path}, 1)) {
                // A wrong header must show before the files ahead of it are written anywhere.
                if (CsvLayout.isCsv(file.path())) {
                    files.open(file.path()).close();
                }
            }
        } catch (IOException e) {
            throw new NonRecoverableException(
                    "%s: cannot read %s: no such file or folder, or no access. Check 'path'."
                            .formatted(declaredAt, location));
        }
    }

    /** Numbers in paths count by value, so that part-2 comes before part-10. */
    private static final class InPathOrder implements FileSplitAssigner {
        private static final Pattern DIGITS = Pattern.compile("\\d+");

        private final NavigableMap<String, FileSourceSplit> remaining = new TreeMap<>();

        InPathOrder(Collection<FileSourceSplit> splits) {
            addSplits(splits);
        }

        @Override
        public void addSplits(Collection<FileSourceSplit> splits) {
            for (FileSourceSplit split : splits) {
                String path = split.path().toString();
                String padded = DIGITS.matcher(path).replaceAll(n -> leftPad(n.group(), 20, '0'));
                remaining.put(padded + path, split);
            }
        }

        @Override
        public Optional<FileSourceSplit> getNext(@Nullable String host) {
            return Optional.ofNullable(remaining.pollFirstEntry()).map(Map.Entry::getValue);
        }

        @Override
        public Collection<FileSourceSplit> remainingSplits() {
            return List.copyOf(remaining.values());
        }
    }
}
