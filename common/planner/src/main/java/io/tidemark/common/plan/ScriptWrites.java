package io.tidemark.common.plan;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.InMemoryTopic;
import io.tidemark.common.changelog.kafka.sink.PublishedTopic;
import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.connector.Provenance;
import io.tidemark.common.connector.SinkScanner;
import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.ConnectorInput;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.normalize.ChangelogNormalizeOperator;
import io.tidemark.common.normalize.IndexReaders;
import io.tidemark.common.normalize.KeyRouter;
import io.tidemark.common.reconcile.sink.ReconcileOperator;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.sql.CatalogEntry;
import io.tidemark.common.sql.InsertStatement;
import io.tidemark.common.sql.Query;
import io.tidemark.common.state.RepairFlag;
import io.tidemark.common.state.RepairRequests;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.jspecify.annotations.Nullable;

/** The writes of a script. All statements that write one of our tables share its one sink. */
final class ScriptWrites {
    /** A query that writes to a sink, and whether it is unique by the sink's key. */
    private record Input(Query query, boolean unique, String uid) {
        TableShape shapeFor(Target target) {
            return new TableShape(target.shape().name(), query.rowType(), target.shape().key());
        }
    }

    private record Target(DeclaredTable table, ChangeSink sink, String uid, List<Input> inputs) {
        TableShape shape() {
            return table.shape();
        }
    }

    /** The changes for one of our sinks. The table is null for the sink of a CREATE TOPIC. */
    record Output(
            @Nullable DeclaredTable table,
            Optional<InMemoryTopic.Place> topic,
            Supplier<DataStream<Event>> changes) {}

    /** One table of a topic, and the query that gives its rows. */
    record Published(TableShape shape, Query query) {}

    private final ScriptTables tables;
    private final JobContext job;
    private final OwnOutputs ownOutputs;
    private final Map<ObjectIdentifier, Target> targets = new LinkedHashMap<>();
    private final Set<ObjectIdentifier> written = new HashSet<>();
    private final List<Output> published = new ArrayList<>();
    private final List<Runnable> topics = new ArrayList<>();
    private final List<Runnable> stockInserts = new ArrayList<>();

    ScriptWrites(JobContext job, ScriptTables tables, OwnOutputs ownOutputs) {
        this.tables = tables;
        this.job = job;
        this.ownOutputs = ownOutputs;
    }

    /** With {@code keyChecked}, the caller has made sure that the rows are unique by the key. */
    void addInsert(InsertStatement insert, boolean keyChecked) {
        addInsert(insert, keyChecked, false);
    }

    /**
     * For a target that has been made from this statement, and so may keep the types of its source.
     */
    void addInsertIntoMade(InsertStatement insert) {
        addInsert(insert, false, true);
    }

    private void addInsert(InsertStatement insert, boolean keyChecked, boolean made) {
        CatalogEntry table = insert.target();
        String name = table.name();
        if (!(table.definition() instanceof ResolvedCatalogTable stored)) {
            throw insert.position()
                    .error(
                            "'"
                                    + name
                                    + "' is a view or a stream's result, and cannot be written."
                                    + " Name a table.");
        }
        written.add(table.id());
        String uid = job.uid("insert", name);
        job.settings().repairs().offer(RepairFlag.FROM_NOW, name);
        Map<String, String> options = new HashMap<>(stored.getOptions());
        options.putAll(insert.options());
        Optional<DeclaredTable> own = tables.declared(table.id(), stored.copy(options));
        if (own.isEmpty()) {
            Query query = insert.queryCastTo(insert.selected());
            query.noteUse();
            query.demandBeforeImages();
            stockInserts.add(() -> insert.addToJob(query.isBounded(), uid));
            return;
        }
        if (insert.overwrites()) {
            throw insert.position()
                    .error("table '" + name + "' takes a plain INSERT INTO, without OVERWRITE.");
        }
        if (targets.containsKey(table.id())
                && !targets.get(table.id()).table().options().equals(options)) {
            throw insert.position()
                    .error(
                            "an earlier statement writes table '"
                                    + name
                                    + "' with other options. Give both the same hint, or put the"
                                    + " options in a CREATE TABLE.");
        }
        if (!own.get().metadata().isEmpty()) {
            throw insert.position()
                    .error(
                            "table '"
                                    + name
                                    + "' has METADATA columns, which can only be read. Write to a"
                                    + " table that declares them as plain columns.");
        }
        TableShape shape = own.get().shape();
        ColumnFit.check(
                insert.selected().getColumns(),
                shape.rowType().getFields(),
                name,
                insert.position());
        Query query = insert.queryCastTo(table.schema());
        Target target =
                targets.computeIfAbsent(
                        table.id(),
                        id ->
                                new Target(
                                        own.get(),
                                        tables.connectorOf(own.get())
                                                .sink(own.get())
                                                .withNativeTypes(
                                                        made
                                                                ? tables.nativeTypesOf(query, shape)
                                                                : Map.of()),
                                        job.uid("sink", name),
                                        new ArrayList<>()));
        InMemoryTopic.placeOf(target.sink())
                .ifPresent(topic -> tables.rollUps().noteWrite(topic, query));
        add(
                target,
                new Input(
                        query,
                        keyChecked
                                || !shape.hasKey()
                                || target.sink().takesEvents()
                                || query.isUniqueBy(shape.key()),
                        uid));
    }

    boolean writesTo(ObjectIdentifier table) {
        return written.contains(table);
    }

    void addTopic(PublishedTopic topic, List<Published> tables) {
        String uid = job.uid("topic", topic.name());
        Function<Published, DataStream<Event>> changes =
                table ->
                        changes(
                                table.query(),
                                table.shape(),
                                topic.scannerOf(table.shape()),
                                topic.uidOf(table.shape(), uid) + "/query");
        job.settings().repairs().offer(RepairFlag.FROM_NOW, topic.name());
        for (Published table : tables) {
            table.query().noteUse();
            table.query().demandBeforeImages();
            InMemoryTopic.Place place = new InMemoryTopic.Place(topic.name(), table.shape());
            this.tables.rollUps().noteWrite(place, table.query());
            published.add(new Output(null, Optional.of(place), () -> changes.apply(table)));
        }
        topics.add(
                () -> {
                    job.addPreflight(topic);
                    List<PublishedTopic.Rows> rows = new ArrayList<>();
                    for (Published table : tables) {
                        rows.add(rowsOf(table, changes.apply(table), outputOf(table, topic, uid)));
                    }
                    topic.write(rows, job.rejects(), uid);
                });
    }

    private static Optional<OwnOutputs.Output> outputOf(
            Published table, PublishedTopic topic, String uid) {
        TableShape shape = table.shape();
        return topic.scannerOf(shape)
                .map(
                        scanner ->
                                new OwnOutputs.Output(
                                        topic.uidOf(shape, uid),
                                        shape,
                                        List.of(table.query()),
                                        table.query().rowWise().isPresent(),
                                        scanner,
                                        () -> topic.readStamps(shape)));
    }

    private PublishedTopic.Rows rowsOf(
            Published table, DataStream<Event> changes, Optional<OwnOutputs.Output> output) {
        Provenance provenance = output.flatMap(ownOutputs::add).orElse(null);
        return new PublishedTopic.Rows(
                table.shape(), healed(output, changes), table.query().insertOnly(), provenance);
    }

    private DataStream<Event> healed(
            Optional<OwnOutputs.Output> output, DataStream<Event> changes) {
        return output.map(keyed -> ownOutputs.healed(keyed, changes)).orElse(changes);
    }

    /** What the sinks would get, for a caller that adds no sinks and so skips {@link #addToJob}. */
    List<Output> outputs() {
        return Stream.concat(
                        targets.values().stream()
                                .map(
                                        target ->
                                                new Output(
                                                        target.table(),
                                                        InMemoryTopic.placeOf(target.sink()),
                                                        () -> changes(target))),
                        published.stream())
                .toList();
    }

    private static void add(Target target, Input input) {
        target.inputs().add(input);
        input.query().noteUse();
        if (!input.unique()) {
            var unused = input.query().retractionKey();
        }
        Optional<List<Integer>> sourceKey =
                input.query().rowWise().map(copy -> copy.input().shape().key());
        boolean plainCopy =
                input.unique()
                        && sourceKey.equals(Optional.of(target.shape().key()))
                        && input.query().isCopy();
        if (target.sink().needsBeforeImages() || !plainCopy) {
            input.query().demandBeforeImages();
        }
    }

    void addToJob() {
        targets.values().forEach(this::addToJob);
        topics.forEach(Runnable::run);
        stockInserts.forEach(Runnable::run);
    }

    private void addToJob(Target target) {
        DataStream<Event> changes = changes(target);
        ChangeSink sink =
                exactSourceOf(target).map(target.sink()::takingExactChanges).orElse(target.sink());
        List<Query> queries = target.inputs().stream().map(Input::query).toList();
        boolean rowWise =
                queries.size() == 1
                        && target.inputs().get(0).unique()
                        && queries.get(0).rowWise().isPresent();
        Optional<OwnOutputs.Output> output =
                sink.scanner()
                        .map(
                                scanner ->
                                        new OwnOutputs.Output(
                                                target.uid(),
                                                target.shape(),
                                                queries,
                                                rowWise,
                                                scanner,
                                                sink::readStamps));
        job.addPreflight(sink);
        output.flatMap(ownOutputs::add)
                .map(sink::stamping)
                .orElse(sink)
                .write(
                        healed(output, changes),
                        queries.stream().allMatch(Query::insertOnly),
                        job.rejects(),
                        target.uid());
    }

    /** Names the input of a sink that is a plain copy of exact changes. */
    private Optional<String> exactSourceOf(Target target) {
        Query query = target.inputs().get(0).query();
        RepairRequests repairs = job.settings().repairs();
        if (target.inputs().size() > 1
                || !target.shape().hasKey()
                || repairs.hasFlags()
                || repairs.reread().isAsked()) {
            return Optional.empty();
        }
        return query.rowWise()
                .map(Query.RowWise::input)
                .filter(
                        input ->
                                query.isCopy()
                                        && input.isExact()
                                        && input.shape().key().equals(target.shape().key()))
                .map(
                        input ->
                                input.shape().name()
                                        + " in "
                                        + job.environment()
                                                .getConfiguration()
                                                .get(TableConfigOptions.LOCAL_TIME_ZONE));
    }

    private DataStream<Event> changes(Target target) {
        List<DataStream<Event>> inputs = new ArrayList<>();
        for (Input input : target.inputs()) {
            DataStream<Event> changes = changes(input, target);
            if (target.inputs().size() > 1) {
                var byKey =
                        KeyRouter.shuffle(changes, input.shapeFor(target), input.uid() + "/join");
                changes =
                        new ChangesOnly()
                                .after(byKey, input.uid() + "/changes-only", EventSerializer.TYPE);
            }
            inputs.add(changes);
        }
        return inputs.stream().reduce(DataStream::union).orElseThrow();
    }

    private DataStream<Event> changes(Input input, Target target) {
        TableShape shape = input.shapeFor(target);
        if (input.unique()) {
            return changes(
                    input.query(),
                    shape,
                    target.sink().scanner().filter(unused -> target.inputs().size() == 1),
                    input.uid());
        }
        DataStream<Event> upserts = input.query().upserts(shape, input.uid());
        return target.sink().needsBeforeImages()
                ? ChangelogNormalizeOperator.index(
                        upserts,
                        shape,
                        OptionalInt.empty(),
                        Map.of(),
                        List.of(),
                        new IndexReaders(),
                        job.name(),
                        input.uid() + "/result")
                : upserts;
    }

    /**
     * Adds a query's operators. If a repair flag makes its input send all rows again, they are
     * reconciled with the sink's. That needs a {@code scanner}, which only a sink with one query
     * has.
     */
    private DataStream<Event> changes(
            Query query, TableShape shape, Optional<SinkScanner> scanner, String uid) {
        job.settings()
                .repairs()
                .noteStartingOver(uid, scanner.isPresent() && query.rowWise().isPresent());
        Optional<ChangeInput> restating =
                query.rowWise()
                        .filter(unused -> scanner.isPresent())
                        .map(Query.RowWise::input)
                        .filter(
                                tableInput ->
                                        tableInput.startsOver().isPresent()
                                                || (tableInput instanceof ConnectorInput table
                                                        && table.isResnapshot()));
        restating.ifPresent(tableInput -> tableInput.restateTo(uid));
        DataStream<Event> changes = query.changes(shape, uid);
        return restating.isEmpty()
                ? changes
                : ReconcileOperator.before(
                        changes, shape, scanner.orElseThrow(), job.settings(), uid);
    }

    /**
     * Drops watermarks and snapshot events where several queries write one sink, since they share
     * no clock or snapshot. The keyed shuffle ahead of it gives the queries one parallelism;
     * otherwise Flink would rebalance their rows round-robin and lose each key's order.
     */
    private static final class ChangesOnly extends BaseOperator<KeyedRecord<Change>, Event> {
        private static final long serialVersionUID = 1L;

        @Override
        protected void process(KeyedRecord<Change> keyed) {
            Change change = keyed.value();
            if (change != null) {
                emit(Change.of(change.before(), change.after(), change.origin()));
            }
        }
    }
}
