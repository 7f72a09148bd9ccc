package io.tidemark.bench.merge;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.RepairRequest;
import java.util.List;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.connector.datagen.source.GeneratorFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.RowType;

/** A table {@code (id, v)} whose n-th change sets the row n modulo 'keys' to n. */
public final class CountingConnector implements Connector {
    private static final ConfigOption<Long> CHANGES =
            ConfigOptions.key("changes")
                    .longType()
                    .defaultValue(1L)
                    .withDescription("The input ends after this many changes.");
    private static final ConfigOption<Long> KEYS =
            ConfigOptions.key("keys")
                    .longType()
                    .defaultValue(1L)
                    .withDescription("The changes cycle through this many ids.");

    @Override
    public String name() {
        return "counting";
    }

    @Override
    public List<ConfigOption<?>> options() {
        return List.of(CHANGES, KEYS);
    }

    @Override
    public ChangeSource source(DeclaredTable table) {
        return new Upserts(
                table.get(CHANGES), new ChangeAt(table.get(KEYS), table.shape().rowType()));
    }

    private record Upserts(long changes, ChangeAt changeAt) implements ChangeSource {
        @Override
        public DataStream<Event> read(
                StreamExecutionEnvironment environment, String uid, RepairRequest reread) {
            return ChangeSource.add(
                            new DataGeneratorSource<>(changeAt, changes, EventSerializer.TYPE),
                            environment,
                            uid,
                            reread)
                    .setParallelism(1);
        }

        @Override
        public Splits splits() {
            return Splits.ONE_READER;
        }

        @Override
        public String location() {
            return "the numbers";
        }

        @Override
        public boolean matchedByKey() {
            return true;
        }
    }

    private static final class ChangeAt implements GeneratorFunction<Long, Event> {
        private final long keys;
        private final RowType rowType;
        private transient BinaryRows rows;

        ChangeAt(long keys, RowType rowType) {
            this.keys = keys;
            this.rowType = rowType;
        }

        @Initializer
        @Override
        public void open(SourceReaderContext context) {
            rows = new BinaryRows(rowType);
        }

        @Override
        public Event map(Long n) {
            return Change.of(null, rows.copyOf(GenericRowData.of(n % keys, n)), Origin.computed());
        }
    }
}
