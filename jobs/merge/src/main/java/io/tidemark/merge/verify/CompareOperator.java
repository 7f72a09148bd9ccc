package io.tidemark.merge.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.input.Tolerance;
import io.tidemark.common.normalize.ChangelogNormalizeOperator;
import io.tidemark.common.normalize.IndexReaders;
import io.tidemark.common.normalize.RowVersions;
import io.tidemark.common.plan.Recomputation;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.store.TargetContents;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.table.AppendUpdates;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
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
 * Collects the recomputed rows in Flink's state, and emits a {@link Finding} for each. It reads the
 * target only when they are complete, which gives the target the most time to catch up.
 */
public final class CompareOperator extends BaseOperator<Event, Finding> {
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
    private final TargetDialect dialect;
    private final TargetTolerances tolerances;
    private final Set<String> leftOut;

    private transient ValueState<byte[]> expected;
    private transient TargetContents contents;
    private transient RowWriter writer;
    private transient RowTexts texts;

    private CompareOperator(
            TargetDialect dialect, TargetTolerances tolerances, Set<String> leftOut) {
        this.dialect = dialect;
        this.tolerances = tolerances;
        this.leftOut = Set.copyOf(leftOut);
    }

    /** Refuses at once if the target cannot be read. */
    public static DataStream<Finding> compare(Recomputation.Result result) {
        TargetDialect dialect = TargetDialects.of(result.table());
        MergeTarget target = dialect.target();
        contentsOf(dialect);
        DataStream<Event> changes = result.changes();
        if (target.versionColumn() != null) {
            changes =
                    ChangelogNormalizeOperator.index(
                            changes,
                            target.shape(),
                            RowVersions.columnOf(result.table()),
                            Map.of(),
                            List.of(),
                            new IndexReaders(),
                            target.writer(),
                            "versions");
        }
        List<Tolerance> tolerances = new ArrayList<>(result.tolerances());
        if (target.updates() != AppendUpdates.REFUSE) {
            tolerances.add(Tolerance.always("'updates' makes it a log of past changes"));
        }
        return new CompareOperator(dialect, new TargetTolerances(tolerances), result.unrepeatable())
                .after(
                        TargetTolerances.withBounds(changes, tolerances)
                                .keyBy(event -> Bytes.EMPTY, BytesSerializer.TYPE),
                        "compare",
                        Finding.TYPE);
    }

    private static TargetContents contentsOf(TargetDialect dialect) {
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
        if (event instanceof SplitEvent bound) {
            tolerances.learn(bound);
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
        } else if (sign < 0 || target.strategy() != MergeStrategy.APPEND || held() == null) {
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
                                emit(texts.missing(left.row(), toleranceOf(left.row(), false)));
                            }
                        });
    }

    private void match(List<@Nullable String> found) throws IOException {
        choose(found);
        Expected held = held();
        if (held == null) {
            emit(texts.extra(found, toleranceOf(found, true)));
        } else {
            hold(held.row(), held.count() - 1);
            emit(texts.compare(held.row(), found, () -> toleranceOf(held.row(), false)));
        }
    }

    private TargetTolerances.Match toleranceOf(List<@Nullable String> row, boolean extra) {
        return tolerances.at(texts.timeMsOf(row), extra);
    }
}
