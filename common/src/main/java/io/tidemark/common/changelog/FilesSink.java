package io.tidemark.common.changelog;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.error.Position;
import io.tidemark.common.json.MessageWriter;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.runtime.Identity;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.LineFiles;
import io.tidemark.common.runtime.OrderedFolder;
import io.tidemark.common.runtime.Step;
import io.tidemark.common.settings.Settings;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Writes changes into a folder, as files that {@link FilesSource} reads back in order. */
record FilesSink(String folder, TableShape table, Settings settings, Position declaredAt)
        implements ChangeSink {
    @Override
    public boolean needsBeforeImages() {
        return true;
    }

    @Override
    public void write(DataStream<Event> changes, boolean insertOnly, Rejects rejects, String uid) {
        LineFiles.writeInOrder(
                new LineStep(table).chainedTo(changes, uid + "/encode", LineFiles.LINES),
                new OrderedFolder(
                        LineFiles.absolute(folder),
                        "part-" + Identity.of(settings.name(), table.name()),
                        settings.replaysIfBehind(),
                        declaredAt),
                uid + "/write");
    }

    private static final class LineStep extends Step<Event, byte[]> {
        private static final long serialVersionUID = 1L;

        private final TableShape table;
        private transient MessageWriter messages;

        LineStep(TableShape table) {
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
