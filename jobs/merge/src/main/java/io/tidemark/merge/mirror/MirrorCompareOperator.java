package io.tidemark.merge.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.MirrorEvent;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.plan.Recomputation;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.store.TargetSchema;
import io.tidemark.merge.verify.Finding;
import io.tidemark.merge.verify.TableComparison;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.jspecify.annotations.Nullable;

/**
 * Compares each table of a source with its copy, for {@code verify}. It gathers a table's rows, and
 * reads the copy as soon as they are complete.
 */
public final class MirrorCompareOperator extends BaseOperator<Event, Finding> {
    private static final long serialVersionUID = 1L;

    private final MirrorTarget mirror;

    private transient MapState<Bytes, byte[]> rows;
    private transient Map<String, TableComparison> tables;
    private transient Map<String, UnaryOperator<List<@Nullable String>>> cells;
    private transient MirrorTarget placed;

    private MirrorCompareOperator(MirrorTarget mirror) {
        this.mirror = mirror;
    }

    public static DataStream<Finding> compare(Recomputation.MirrorResult result) {
        return new MirrorCompareOperator(((MirrorMergeSink) result.copy()).mirror())
                .chainedTo(
                        DataStreamUtils.reinterpretAsKeyedStream(
                                result.events(), event -> Bytes.EMPTY, BytesSerializer.TYPE),
                        "compare",
                        Finding.TYPE);
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        rows =
                context.getKeyedStateStore()
                        .getMapState(
                                new MapStateDescriptor<>(
                                        "due",
                                        BytesSerializer.INSTANCE,
                                        BytePrimitiveArraySerializer.INSTANCE));
        tables = new HashMap<>();
        cells = new HashMap<>();
        try (TargetSchema schema = mirror.openSchema()) {
            placed = mirror.in(schema);
        } catch (SQLException e) {
            throw mirror.template().database().refusal(e);
        }
    }

    @Override
    protected void process(Event event) throws Exception {
        try {
            if (event instanceof MirrorEvent.Row row) {
                requireNonNull(tables.get(row.table()))
                        .expect(requireNonNull(cells.get(row.table())).apply(row.cells()));
            } else if (event instanceof MirrorEvent.Defined defined) {
                define(defined.table());
            } else if (event instanceof MirrorEvent.Loaded loaded) {
                requireNonNull(tables.get(loaded.table())).compare();
            }
        } catch (SQLException e) {
            throw mirror.template().database().refusal(e);
        }
    }

    /** A bag is compared by its values. */
    private void define(MirrorTable table) throws SQLException {
        if (tables.containsKey(table.name())) {
            throw mirror.template()
                    .refusal(
                            "table '%s' was altered while it was being verified. Try again.",
                            table.name());
        }
        cells.put(table.name(), placed.cellsOf(table));
        Bytes key = new Bytes(table.name().getBytes(UTF_8));
        tables.put(
                table.name(),
                new TableComparison(
                        TargetDialects.of(
                                placed.of(
                                        table.isBag()
                                                ? new MirrorTable(
                                                        table.name(),
                                                        table.load(),
                                                        0,
                                                        table.sourceColumns(),
                                                        List.of())
                                                : table)),
                        () -> {
                            setCurrentKey(key);
                            return rows;
                        },
                        finding ->
                                emit(
                                        finding.in(
                                                mirror.template().shape().name()
                                                        + "."
                                                        + table.name()))));
    }
}
