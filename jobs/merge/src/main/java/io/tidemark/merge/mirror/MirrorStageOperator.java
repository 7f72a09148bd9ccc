package io.tidemark.merge.mirror;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.MirrorEvent;
import io.tidemark.common.change.Origin;
import io.tidemark.common.error.Causes;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.merge.commit.StageLoader;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.store.StageWriter;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.TargetSchema;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Loads the changes of all tables into their one stage. At each checkpoint barrier it reports a
 * batch for each definition that has had rows, or is new. It has no state.
 */
final class MirrorStageOperator extends BaseOperator<Event, StagedBatch> {
    private static final long serialVersionUID = 1L;

    /** The stage grows by so many columns at a time, since it must wait for a commit to end. */
    private static final int WIDTH_STEP = 16;

    /** The rows of one definition. */
    private final class Staging {
        final UnaryOperator<List<@Nullable String>> cells;
        MirrorTable table;
        @Nullable StageWriter writer;
        StageLoader.@Nullable Lane lane;
        boolean reported;

        Staging(MirrorTable table) {
            this.table = table;
            this.cells = placed.cellsOf(table);
        }

        StageLoader.Lane lane() throws SQLException {
            if (lane == null) {
                MergeTarget target = placed.of(table);
                writer = TargetDialects.of(target).openStage();
                lane = loader.new Lane(target, writer);
            }
            return lane;
        }
    }

    private final MirrorTarget mirror;

    private transient MirrorTarget placed;
    private transient StageLoader loader;
    private transient Map<String, Staging> current;

    /** Also those that a newer definition has followed since the last barrier, in their order. */
    private transient List<Staging> all;

    private transient int width;

    MirrorStageOperator(MirrorTarget mirror) {
        this.mirror = mirror;
    }

    @Initializer
    @Override
    public void open() throws SQLException {
        try (TargetSchema schema = mirror.openCreatedSchema()) {
            placed = mirror.in(schema);
        }
        loader = new StageLoader();
        current = new HashMap<>();
        all = new ArrayList<>();
    }

    @Override
    protected void process(Event event) throws Exception {
        noteActivity();
        if (event instanceof MirrorEvent.Row row) {
            Staging staging = current.get(row.table());
            if (staging != null) {
                staging.table = EnumLabels.withThoseOf(row, staging.table);
                staging.lane()
                        .add(
                                row.operation().letter(),
                                staging.cells.apply(row.cells()),
                                new Origin(0, "", 0, row.commitMs(), row.processMs()));
            }
        } else if (event instanceof MirrorEvent.Defined defined) {
            current.remove(defined.table().name());
            if (widenFor(defined.table())) {
                current.put(defined.table().name(), begin(defined.table()));
            }
        } else if (event instanceof MirrorEvent.Excluded excluded) {
            current.remove(excluded.table().name());
            begin(
                    new MirrorTable(
                            excluded.table().name(),
                            excluded.table().load(),
                            0,
                            List.of(),
                            List.of()));
        }
    }

    private Staging begin(MirrorTable table) {
        Staging staging = new Staging(table);
        all.add(staging);
        return staging;
    }

    /** False if the database takes no stage of that width. */
    private boolean widenFor(MirrorTable table) throws SQLException {
        int needed = table.columns().size();
        try {
            if (needed > width) {
                int wider = needed < 8 * WIDTH_STEP ? needed + WIDTH_STEP : needed;
                TargetDialects.of(placed.whole(wider)).openStage().close();
                width = wider;
            }
            return true;
        } catch (SQLException e) {
            if (MirroredCopy.isOutage(e) || needed < 8 * WIDTH_STEP) {
                throw e;
            }
            JobWarnings.raise(
                    getRuntimeContext().getJobInfo().getJobId(),
                    "%s: table '%s' is left out, since %s takes no stage with its %s columns: %s. Name some in 'exclude-columns', and start with --resnapshot for it."
                            .formatted(
                                    placed.template().database().declaredAt(),
                                    table.name(),
                                    placed.template().database().product(),
                                    needed,
                                    Causes.describe(e)));
            return false;
        }
    }

    @Override
    protected void flush() throws Exception {
        loader.flush();
        emit(loader.emptyBatch(null));
        for (Staging staging : all) {
            StagedBatch batch =
                    staging.lane == null
                            ? loader.emptyBatch(staging.table)
                            : staging.lane.cut(staging.table);
            if (batch.rows() > 0 || !staging.reported) {
                emit(batch);
            }
            staging.reported = true;
        }
        for (Iterator<Staging> each = all.iterator(); each.hasNext(); ) {
            Staging staging = each.next();
            if (!staging.equals(current.get(staging.table.name()))) {
                IOUtils.closeQuietly(staging.writer);
                each.remove();
            }
        }
    }

    @Override
    public void close() throws Exception {
        // A broken connection fails to close, and Flink ends the TaskManager if a close throws.
        IOUtils.closeQuietly(loader);
        if (all != null) {
            all.forEach(staging -> IOUtils.closeQuietly(staging.writer));
        }
        super.close();
    }
}
