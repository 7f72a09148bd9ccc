package io.tidemark.merge.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.LaneSignal;
import io.tidemark.common.feed.Leeway;
import io.tidemark.common.index.KeyIndexStep;
import io.tidemark.common.index.Readers;
import io.tidemark.common.index.Versions;
import io.tidemark.common.json.RowWriter;
import io.tidemark.common.plan.Recomputation;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.Step;
import io.tidemark.merge.MergeConnector;
import io.tidemark.merge.store.Contents;
import io.tidemark.merge.store.Dialect;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.Strategy;
import io.tidemark.merge.table.Updates;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the recomputed rows in Flink's state. When they are complete, it reads the target, which
 * so has had the most time to catch up, and gives a verdict on each row.
 */
public final class CompareStep extends Step<Event, Finding> {
    private static final long serialVersionUID = 1L;

    /** A recomputed row, and how often the table is to hold it. */
    private record Expected(List<@Nullable String> row, long count) {
        byte[] toBytes() {
            ByteWriter out = new ByteWriter().writeLong(count);
            for (String cell : row) {
                if (cell == null) {
                    out.writeNull();
                } else {
                    out.writeText(cell);
                }
            }
            return out.toArray();
        }

        static Expected of(byte[] bytes) {
            ByteReader in = new ByteReader(bytes);
            long count = in.readLong();
            List<@Nullable String> row = new ArrayList<>();
            while (in.hasMore()) {
                row.add(in.readNull() ? null : in.readText());
            }
            return new Expected(row, count);
        }
    }

    private final ValueStateDescriptor<byte[]> descriptor =
            new ValueStateDescriptor<>("expected", BytePrimitiveArraySerializer.INSTANCE);
    private final Dialect dialect;
    private final Excuses excuses;
    private final Set<String> leftOut;

    private transient ValueState<byte[]> expected;
    private transient Contents contents;
    private transient RowWriter writer;
    private transient RowTexts texts;

    private CompareStep(Dialect dialect, Excuses excuses, Set<String> leftOut) {
        this.dialect = dialect;
        this.excuses = excuses;
        this.leftOut = Set.copyOf(leftOut);
    }

    /** Refuses at once if the target cannot be read. */
    public static DataStream<Finding> compare(Recomputation.Result result) {
        Dialect dialect = MergeConnector.dialectOf(result.table());
        MergeTarget target = dialect.target();
        contentsOf(dialect);
        DataStream<Event> changes = result.changes();
        if (target.versionColumn() != null) {
            changes =
                    KeyIndexStep.index(
                            changes,
                            target.shape(),
                            Versions.columnOf(result.table()),
                            Map.of(),
                            List.of(),
                            new Readers(),
                            target.writer(),
                            "versions");
        }
        List<Leeway> leeways = new ArrayList<>(result.leeways());
        if (target.updates() != Updates.REFUSE) {
            leeways.add(Leeway.always("'updates' makes it a log of past changes"));
        }
        return new CompareStep(dialect, new Excuses(leeways), result.unrepeatable())
                .after(
                        Excuses.withBounds(changes, leeways)
                                .keyBy(event -> Bytes.EMPTY, BytesSerializer.TYPE),
                        "compare",
                        Finding.TYPE);
    }

    private static Contents contentsOf(Dialect dialect) {
        try {
            return dialect.contents();
        } catch (SQLException e) {
            throw dialect.target().database().refusal(e);
        }
    }

    @Initializer
    @Override
    public void open() {
        expected = getRuntimeContext().getState(descriptor);
        contents = contentsOf(dialect);
        writer = new RowWriter(dialect.target().shape().rowType());
        texts = new RowTexts(dialect.target(), contents.columns(), leftOut);
    }

    @Override
    protected void process(Event event) throws IOException {
        if (event instanceof LaneSignal bound) {
            excuses.learn(bound);
        } else if (event instanceof Change change) {
            apply(change.before(), -1);
            apply(change.after(), 1);
        }
    }

    private void apply(@Nullable RowData image, int sign) throws IOException {
        if (image == null) {
            return;
        }
        List<@Nullable String> row = texts.spell(writer.cells(image));
        MergeTarget target = dialect.target();
        choose(row);
        if (!target.shape().hasKey()) {
            Expected held = held();
            hold(row, (held == null ? 0 : held.count()) + sign);
        } else if (sign < 0 || target.strategy() != Strategy.APPEND || held() == null) {
            hold(row, sign);
        }
    }

    private void choose(List<@Nullable String> row) {
        setCurrentKey(new Bytes(texts.keyOf(row).getBytes(UTF_8)));
    }

    private @Nullable Expected held() throws IOException {
        byte[] stored = expected.value();
        return stored == null ? null : Expected.of(stored);
    }

    private void hold(List<@Nullable String> row, long count) throws IOException {
        if (count > 0) {
            expected.update(new Expected(row, count).toBytes());
        } else {
            expected.clear();
        }
    }

    @Override
    public void finish() throws Exception {
        try {
            contents.forEach(cells -> match(texts.spell(cells)));
        } catch (SQLException e) {
            throw dialect.target().database().refusal(e);
        }
        this.<Bytes>getKeyedStateBackend()
                .applyToAllKeys(
                        VoidNamespace.INSTANCE,
                        VoidNamespaceSerializer.INSTANCE,
                        descriptor,
                        (key, state) -> {
                            Expected left = Expected.of(state.value());
                            for (long i = 0; i < left.count(); i++) {
                                emit(texts.missing(left.row(), excuseOf(left.row(), false)));
                            }
                        });
    }

    private void match(List<@Nullable String> found) throws IOException {
        choose(found);
        Expected held = held();
        if (held == null) {
            emit(texts.extra(found, excuseOf(found, true)));
        } else {
            hold(held.row(), held.count() - 1);
            emit(texts.compare(held.row(), found, () -> excuseOf(held.row(), false)));
        }
    }

    private Excuses.Excuse excuseOf(List<@Nullable String> row, boolean extra) {
        return excuses.at(texts.timeMsOf(row), extra);
    }
}
