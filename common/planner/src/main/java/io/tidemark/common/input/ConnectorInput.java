package io.tidemark.common.input;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.connector.MessageSource;
import io.tidemark.common.connector.Metadata;
import io.tidemark.common.connector.VersionColumn;
import io.tidemark.common.eventtime.EventTimeOperator;
import io.tidemark.common.eventtime.StreamClock;
import io.tidemark.common.eventtime.WallClock;
import io.tidemark.common.eventtime.WatermarkMergeOperator;
import io.tidemark.common.flink.Bounds;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.join.ReadProgressOperator;
import io.tidemark.common.normalize.ChangelogNormalizeOperator;
import io.tidemark.common.normalize.HistoryOperator;
import io.tidemark.common.normalize.IndexReaders;
import io.tidemark.common.normalize.KeyRouter;
import io.tidemark.common.normalize.TruncateOperator;
import io.tidemark.common.rejects.DeclarationCheck;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.JobPart;
import io.tidemark.common.state.RepairFlag;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.RepairRequests;
import io.tidemark.common.state.StateSignature;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/** A table of one of our connectors: its source, then its clocks, then its key index. */
public final class ConnectorInput extends EventTimeInput {
    private final DeclaredTable table;
    private final Function<DeclaredTable, ChangeSource> sources;
    private final ChangeSource source;
    private final Set<String> unused;
    private final JobContext job;
    private final String uid;
    private final OptionalInt versionColumn;
    private final boolean resnapshot;
    private @Nullable IndexReaders readers;
    private boolean feedsRebuild;
    private boolean beforeImagesDemanded;
    private @Nullable DataStream<Event> history;

    /** {@code sources} is asked again once it is known which columns the job uses. */
    public ConnectorInput(
            DeclaredTable table, Function<DeclaredTable, ChangeSource> sources, JobContext job) {
        super(table.shape());
        this.table = table;
        this.sources = sources;
        this.source = sources.apply(table);
        this.unused = new HashSet<>(table.shape().rowType().getFieldNames());
        table.shape().keyNames().forEach(unused::remove);
        table.find(Connector.VERSION_COLUMN).ifPresent(unused::remove);
        this.job = job;
        this.uid = job.uid("table", table.shape().name());
        this.versionColumn = VersionColumn.of(table);
        this.resnapshot =
                job.settings().repairs().offer(RepairFlag.RESNAPSHOT, table.shape().name());
        descendingFrom(
                source.lineage()
                        .filter(lineage -> !source.skipsHistory())
                        .map(lineage -> new Ancestry(Map.of(uid, lineage), Map.of(), null)));
        if (!matchedByKey() && !insertOnly()) {
            new TreeMap<>(table.metadata()).forEach(this::refuseIfChanging);
        }
    }

    private void refuseIfChanging(String column, Metadata kind) {
        if (!kind.namesShard()) {
            throw table.columnError(
                    column,
                    "holds '"
                            + kind.key()
                            + "', so the removal of a row would not equal the row that was added."
                            + " Declare a PRIMARY KEY and leave 'deduplicate' on, or remove the"
                            + " column.");
        }
    }

    private boolean matchedByKey() {
        return source.matchedByKey() || versionColumn.isPresent();
    }

    @Override
    public boolean insertOnly() {
        return source.insertOnly() && versionColumn.isEmpty();
    }

    @Override
    public void demandBeforeImages() {
        beforeImagesDemanded = true;
    }

    @Override
    public void noteUse(Predicate<String> columns) {
        unused.removeIf(columns);
    }

    private ColumnUse use() {
        return new ColumnUse(Set.copyOf(unused), table.find(Connector.VERSION_COLUMN).orElse(null));
    }

    /** Its messages as they are read, if a later one may replace the row of an earlier one. */
    public Optional<DataStream<Event>> history() {
        return Optional.ofNullable(history);
    }

    /** Whether {@code --resnapshot} names it. */
    public boolean isResnapshot() {
        return resnapshot;
    }

    /** Makes the table be read again for a stream's {@code --rebuild}. */
    public void rebuild(String stream) {
        feedsRebuild = true;
        restateTo(stream);
    }

    /** For a stream that joins the table, and must know how far it has been read. */
    Supplier<ReadProgressOperator> followReading(
            String stream, Function<TableShape, RowProgram> noTime) {
        if (source.splits() != ChangeSource.Splits.PARTITIONS) {
            return source.skipsHistory()
                    ? ReadProgressOperator::atOnce
                    : ReadProgressOperator::bySnapshot;
        }
        WallClock wall = new WallClock(ZoneOffset.UTC, Duration.ZERO, true, WallClock.Rest.NEVER);
        int slot = addClock(new StreamClock(stream + "/joined", "", noTime.apply(shape()), wall));
        return () -> ReadProgressOperator.byClock(slot);
    }

    private RepairRequest reread() {
        return resnapshot || feedsRebuild ? job.settings().repairs().reread() : RepairRequest.NONE;
    }

    /** Empty if the table has a key index, which drops the repeated rows before any reader. */
    @Override
    public Optional<String> startsOver() {
        return reread().isAsked() && !hasKeyIndex()
                ? Optional.of("table '" + shape().name() + "'")
                : Optional.empty();
    }

    @Override
    protected DataStream<Event> build() {
        if (reread().isAsked() && source.skipsHistory()) {
            throw table.error(
                    "startup",
                    "this table leaves out the rows that exist, so --rebuild cannot read them again. Add --resnapshot %s to read them all, or use --from-now."
                            .formatted(shape().name()));
        }
        job.addSource(uid, source);
        readers =
                hasKeyIndex()
                        ? new IndexReaders(reread(), use(), source.fillsAddedColumns())
                        : null;
        DataStream<Event> clocked = job.rejects().of(clockedSource());
        history =
                source instanceof MessageSource && shape().hasKey() && matchedByKey()
                        ? clocked
                        : null;
        if (readers != null) {
            if (source instanceof MessageSource) {
                clocked =
                        new HistoryOperator(reread())
                                .chainedTo(
                                        clocked, uid + HistoryOperator.UID, EventSerializer.TYPE);
            }

            return job.rejects()
                    .of(
                            ChangelogNormalizeOperator.index(
                                    clocked,
                                    shape(),
                                    versionColumn,
                                    streams(),
                                    freesRows() ? retentions() : List.of(),
                                    readers,
                                    job.name(),
                                    uid));
        }
        if (source instanceof MessageSource messages && messages.mayTruncate()) {
            return job.rejects().of(TruncateOperator.behind(clocked, shape(), reread(), uid));
        }
        if (filtersByClock() && source.splits() == ChangeSource.Splits.PARTITIONS) {
            // Lateness is judged by the whole table's watermark, which no single reader knows.
            return new WatermarkMergeOperator()
                    .after(
                            KeyRouter.shuffle(clocked, shape().withKey(List.of()), uid),
                            uid + "/align",
                            EventSerializer.TYPE);
        }
        return clocked;
    }

    @Override
    public DataStream<Event> changesFor(String reader) {
        DataStream<Event> changes = super.changesFor(reader);
        return readers == null ? changes : readers.add(reader, pastFor(reader), changes);
    }

    private IndexReaders.Past pastFor(String reader) {
        if (restatesTo(reader)) {
            return IndexReaders.Past.AGAIN;
        }
        return JobPart.of(reader)
                        .filter(
                                part ->
                                        job.settings()
                                                .repairs()
                                                .names(RepairFlag.FROM_NOW, part.flagName()))
                        .isPresent()
                ? IndexReaders.Past.NEVER
                : IndexReaders.Past.IF_ADDED;
    }

    private boolean freesRows() {
        return !beforeImagesDemanded && retentions().size() == clocks().size();
    }

    @Override
    public boolean isExact() {
        return hasKeyIndex() && !freesRows();
    }

    private boolean hasKeyIndex() {
        return versionColumn.isPresent()
                || (source.matchedByKey()
                        && (beforeImagesDemanded
                                || !clocks().isEmpty()
                                || table.get(Connector.KEY_INDEX) == Connector.KeyIndex.ALWAYS));
    }

    private SingleOutputStreamOperator<Event> clockedSource() {
        ChangeSource used = sources.apply(table.withUse(use()));
        DataStream<Event> read = used.read(job.environment(), uid, reread());
        if (readers != null) {
            // Metadata and versions are not in a message's old image.
            boolean mayRest =
                    versionColumn.isEmpty()
                            && table.metadata().isEmpty()
                            && table.get(Connector.KEY_INDEX) == Connector.KeyIndex.AUTO;
            read = used.sparingIndex(read, readers, mayRest, uid);
        }
        if (source.matchedByKey() && !hasKeyIndex()) {
            read =
                    new WholeRowsOperator(shape().name())
                            .chainedTo(read, uid + "/whole-rows", EventSerializer.TYPE);
        }
        if (!table.metadata().isEmpty()) {
            read =
                    new MetadataOperator(table)
                            .chainedTo(read, uid + "/metadata", EventSerializer.TYPE);
        }
        RepairRequests repairs = job.settings().repairs();
        // A healing start has no state to forget. It needs only to hear when all rows have come.
        RepairRequest reading = repairs.heals(uid) ? repairs.reread() : reread();
        boolean singleSplit = source.splits() != ChangeSource.Splits.PARTITIONS;
        StateSignature signature =
                new StateSignature("table '" + shape().name() + "'", job.name())
                        .notingReread(reading)
                        .with(Clause.SOURCE, source.location())
                        .with(
                                Clause.KEY_METADATA,
                                table.keyMetadata().stream()
                                        .map(Metadata::key)
                                        .collect(joining(", ")))
                        // An index that starts empty would skip the deletes of all older rows.
                        .withEditable(
                                Clause.KEY_INDEX,
                                hasKeyIndex() ? "on" : "off",
                                stored -> "on".equals(Clause.KEY_INDEX.in(stored)));
        String columns = table.options().get(DeclaredTable.READ_COLUMNS);
        if (columns != null && hasKeyIndex() && !source.fillsAddedColumns()) {
            // The index has not kept a column that no statement used.
            signature.withEditable(
                    Clause.READ_COLUMNS,
                    columns,
                    stored ->
                            reading.isDueAfter(Clause.REPAIR.in(stored))
                                    || covers(Clause.READ_COLUMNS.in(stored), columns));
        }
        SingleOutputStreamOperator<Event> clocked =
                new EventTimeOperator(
                                shape().name(),
                                signature,
                                clocks(),
                                singleSplit,
                                job.settings().get(Settings.IDLE_TIMEOUT),
                                reading)
                        .endless(!Bounds.ends(read.getTransformation()))
                        .chainedTo(read, uid + "/clock", EventSerializer.TYPE);
        if (singleSplit) {
            clocked.setParallelism(1);
        }
        DeclarationCheck.watch(clocked, table.statement().position(), uid);
        return clocked;
    }

    private static boolean covers(String earlier, String now) {
        return earlier.equals("*")
                || List.of(earlier.split(", ")).containsAll(List.of(now.split(", ")));
    }
}
