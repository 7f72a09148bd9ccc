package io.tidemark.common.changelog.file;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.connector.Endpoint;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.error.Position;
import io.tidemark.common.files.LineFileSink;
import io.tidemark.common.files.OrderedFolder;
import io.tidemark.common.format.message.MessageWriter;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.common.settings.Settings;
import java.util.List;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Writes changes into a folder, as files that {@link ChangeFileSource} reads back in order. */
public record ChangeFileSink(
        String folder, TableShape table, Settings settings, Position declaredAt)
        implements ChangeSink {
    @Override
    public boolean needsBeforeImages() {
        return true;
    }

    @Override
    public Optional<Footprint> footprint() {
        return Optional.of(
                () -> List.of(Endpoint.ofFiles(Endpoint.Access.WRITE, folder, table.name())));
    }

    @Override
    public void write(DataStream<Event> changes, boolean insertOnly, Rejects rejects, String uid) {
        LineFileSink.writeInOrder(
                new LineOperator(table).chainedTo(changes, uid + "/encode", LineFileSink.LINES),
                new OrderedFolder(
                        LineFileSink.absolute(folder),
                        "part-" + ResourceNames.of(settings.name(), table.name()),
                        settings.replaysIfBehind(),
                        declaredAt),
                uid + "/write");
    }

    private static final class LineOperator extends BaseOperator<Event, byte[]> {
        private final TableShape table;
        private transient MessageWriter messages;

        LineOperator(TableShape table) {
            this.table = table;
        }

        @Initializer
        @Override
        public void open() {
            messages = new MessageWriter(table);
        }

        @Override
        protected void process(Event event) {
            if (event instanceof Change change) {
                emit(messages.toBytes(change));
            }
        }
    }
}
