package io.tidemark.merge.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.connector.VersionColumn;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.input.Tolerance;
import io.tidemark.common.normalize.ChangelogNormalizeOperator;
import io.tidemark.common.normalize.IndexReaders;
import io.tidemark.common.plan.Recomputation;
import io.tidemark.common.reconcile.TableReplacement;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.KeyedBytes;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.store.TargetContents;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.table.AppendUpdates;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Compares the recomputed rows with a target as a repair would, by a {@link TableReplacement}, and
 * emits a {@link Finding} for each row. It reads the target only when they are complete, which
 * gives the target the most time to catch up.
 */
public final class CompareOperator extends BaseOperator<Event, Finding> {
    private final TargetDialect dialect;
    private final TargetTolerances tolerances;
    private final Set<String> leftOut;

    private transient TableReplacement replacement;
    private transient FoundRows found;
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
                            VersionColumn.of(result.table()),
                            Map.of(),
                            List.of(),
                            new IndexReaders(),
                            target.writer(),
                            "versions");
        }
        List<Tolerance> tolerances = new ArrayList<>(result.tolerances());
        if (target.updates() != AppendUpdates.REFUSE) {
            tolerances.add(Tolerance.always(TargetTolerances.LOG));
        }
        DataStream<Finding> compared =
                new CompareOperator(
                                dialect, new TargetTolerances(tolerances), result.unrepeatable())
                        .after(
                                TargetTolerances.withBounds(changes, tolerances)
                                        .keyBy(event -> Bytes.EMPTY, BytesSerializer.TYPE),
                                "compare",
                                Finding.TYPE);
        return RejectedRows.of(result).map(compared::union).orElse(compared);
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
    public void initializeState(StateInitializationContext context) throws Exception {
        contents = contentsOf(dialect);
        writer = new RowWriter(dialect.target().shape().rowType());
        texts = new RowTexts(dialect.target(), contents.columns(), leftOut);
        found =
                new FoundRows(
                        new KeyedBytes(this, context, "found"), texts, tolerances, this::emit);
        replacement = new TableReplacement(this, context, found, null);
        replacement.start();
    }

    @Override
    protected void process(Event event) throws Exception {
        if (event instanceof SplitEvent bound) {
            tolerances.learn(bound);
        } else if (event instanceof Change change) {
            apply(change.before(), -1);
            apply(change.after(), 1);
        }
    }

    private void apply(@Nullable RowData image, int sign) throws Exception {
        if (image == null) {
            return;
        }
        List<@Nullable String> row = texts.spell(writer.cells(image));
        MergeTarget target = dialect.target();
        Bytes key = keyOf(row);
        if (!target.shape().hasKey()) {
            expect(key, row, countAt(key) + sign);
        } else if (sign < 0 || target.strategy() != MergeStrategy.APPEND || countAt(key) == 0) {
            expect(key, row, sign);
        }
    }

    private Bytes keyOf(List<@Nullable String> row) {
        return new Bytes(texts.keyOf(row).getBytes(UTF_8));
    }

    private long countAt(Bytes key) throws Exception {
        Change gathered = replacement.waits(key);
        return gathered == null ? 0 : CountedRow.of(found.toBytes(gathered)).count();
    }

    private void expect(Bytes key, List<@Nullable String> row, long count) throws Exception {
        replacement.takes(key, found.changeTo(new CountedRow(row, count)));
    }

    @Override
    public void finish() throws Exception {
        try {
            contents.forEach(
                    cells -> {
                        List<@Nullable String> row = texts.spell(cells);
                        found.learn(keyOf(row), row, dialect.target().shape().hasKey());
                    });
        } catch (SQLException e) {
            throw dialect.target().database().refusal(e);
        }
        replacement.endGathering();
        while (replacement.isRunning()) {
            replacement.step();
        }
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAllQuietly(replacement, found);
        super.close();
    }
}
