package io.tidemark.bench.support;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.RepairRequest;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.datagen.source.GeneratorFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.function.SerializableFunction;

/** A table whose rows one reader computes from their numbers. They are matched by key. */
public record GeneratedRows(Source<Event, ?, ?> generator, String location)
        implements ChangeSource {
    @Override
    public DataStream<Event> read(
            StreamExecutionEnvironment environment, String uid, RepairRequest reread) {
        return ChangeSource.add(generator, environment, uid, reread).setParallelism(1);
    }

    @Override
    public Splits splits() {
        return Splits.ONE_READER;
    }

    @Override
    public boolean matchedByKey() {
        return true;
    }

    /** Turns a number into the insert of its row. */
    public static final class Inserts implements GeneratorFunction<Long, Event> {
        private final RowType rowType;
        private final SerializableFunction<Long, RowData> rowAt;
        private transient BinaryRows rows;

        public Inserts(DeclaredTable table, SerializableFunction<Long, RowData> rowAt) {
            this.rowType = table.shape().rowType();
            this.rowAt = rowAt;
        }

        @Initializer
        @Override
        public void open(SourceReaderContext context) {
            rows = new BinaryRows(rowType);
        }

        @Override
        public Event map(Long number) {
            return Change.of(null, rows.copyOf(rowAt.apply(number)), Origin.computed());
        }
    }
}
