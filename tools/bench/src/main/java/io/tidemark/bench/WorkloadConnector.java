package io.tidemark.bench;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.change.Origin;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.repair.Repair;
import io.tidemark.common.runtime.Initializer;
import java.util.List;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.connector.datagen.source.GeneratorFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** The workload as a Tidemark table. */
public final class WorkloadConnector implements Connector {
    private static final ConfigOption<Boolean> DEDUPLICATE =
            ConfigOptions.key("deduplicate").booleanType().defaultValue(true);

    @Override
    public String name() {
        return "workload";
    }

    @Override
    public List<ConfigOption<?>> options() {
        return List.of(DEDUPLICATE);
    }

    @Override
    public ChangeSource source(DeclaredTable table) {
        return new Changes(table.get(DEDUPLICATE));
    }

    private record Changes(boolean matchedByKey) implements ChangeSource {
        @Override
        public DataStream<Event> read(
                StreamExecutionEnvironment environment, String uid, Repair reread) {
            return ChangeSource.add(source(), environment, uid, reread).setParallelism(1);
        }

        private Source<Event, ?, ?> source() {
            return new DataGeneratorSource<>(
                    new ChangeAt(), Workload.current.size(), EventWire.TYPE);
        }

        @Override
        public Lanes lanes() {
            return Lanes.ONE_READER;
        }

        @Override
        public String location() {
            return "the workload";
        }
    }

    private static final class ChangeAt implements GeneratorFunction<Long, Event> {
        private static final long serialVersionUID = 1L;
        private transient BinaryRows rows;

        @Initializer
        @Override
        public void open(SourceReaderContext context) {
            rows = new BinaryRows(Workload.ROW);
        }

        @Override
        public Event map(Long index) {
            RowData before = Workload.current.before(index);
            RowData after = Workload.current.after(index);
            return Change.of(
                    before == null ? null : rows.copyOf(before),
                    after == null ? null : rows.copyOf(after),
                    Origin.computed());
        }
    }
}
