package io.tidemark.bench.speed.workload;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.RepairRequest;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The {@link Playback} as a Tidemark table. */
public final class WorkloadConnector implements Connector {
    private static final ConfigOption<Boolean> DEDUPLICATE =
            ConfigOptions.key("deduplicate")
                    .booleanType()
                    .defaultValue(true)
                    .withDescription("Whether changes pass through the key index.");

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
        return new Changes(table.get(DEDUPLICATE), Playback.current().workload().isAppendOnly());
    }

    private record Changes(boolean matchedByKey, boolean insertOnly) implements ChangeSource {
        @Override
        public DataStream<Event> read(
                StreamExecutionEnvironment environment, String uid, RepairRequest reread) {
            return Playback.current()
                    .positions(environment)
                    .map(new ChangeAt(), EventSerializer.TYPE)
                    .uid(uid + "/changes")
                    .setParallelism(1);
        }

        @Override
        public Splits splits() {
            return Splits.ONE_READER;
        }

        @Override
        public String location() {
            return "the workload";
        }
    }

    private static final class ChangeAt extends RichMapFunction<Long, Event> {
        private transient BinaryRows rows;

        @Initializer
        @Override
        public void open(OpenContext context) {
            rows = new BinaryRows(Workload.ROW);
        }

        @Override
        public Event map(Long position) {
            Playback playback = Playback.current();
            playback.reach(position.intValue());
            return playback.workload().change(position.intValue(), rows);
        }
    }
}
