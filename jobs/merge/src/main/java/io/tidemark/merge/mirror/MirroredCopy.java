package io.tidemark.merge.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.TargetSchema;
import io.tidemark.merge.store.TargetStore;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table of a mirror, as its committer knows it: the definition that the target has, the one
 * that it should have, and the batches that wait for that.
 */
final class MirroredCopy {
    /** The classes of SQL state for connections, resources, shutdowns and deadlocks. */
    private static final Pattern OUTAGE = Pattern.compile("(08|28|40|53|57|70100).*|S1000");

    /** How the rows of one definition are merged. */
    record Route(MergeTarget target, TargetStore store) {}

    private final List<StagedBatch> waiting = new ArrayList<>();
    private final Map<MirrorTable, Route> routes = new HashMap<>();

    private @Nullable MirrorTable applied;

    /** The target's columns beside those of {@link #applied}. */
    private List<String> others = List.of();

    private MirrorTable wanted;

    MirroredCopy(MirrorTable wanted) {
        this.wanted = wanted;
    }

    /** Whether a failure is no fault of one table. */
    static boolean isOutage(SQLException failure) {
        return failure.getSQLState() == null
                ? failure.getErrorCode() == 0
                : OUTAGE.matcher(failure.getSQLState()).matches();
    }

    MirrorTable wanted() {
        return wanted;
    }

    void take(StagedBatch batch) {
        wanted = requireNonNull(batch.table());
        if (batch.rows() > 0) {
            waiting.add(batch);
        }
    }

    boolean isWaiting() {
        return !waiting.isEmpty() || !wanted.equals(applied);
    }

    /** The target is also checked once after each start. */
    boolean needsSetup() {
        return !wanted.equals(applied) || !routes.containsKey(wanted);
    }

    List<StagedBatch> waiting() {
        return waiting;
    }

    /**
     * Takes out the batches that a later load has made useless, since the table has another key
     * now.
     */
    List<StagedBatch> takeOutdated() {
        List<StagedBatch> outdated =
                waiting.stream()
                        .filter(
                                batch -> {
                                    MirrorTable table = requireNonNull(batch.table());
                                    return !table.isSameLoadAs(wanted)
                                            && !(table.isSameLineageAs(wanted)
                                                    ? CopySetup.keyIds(table)
                                                            .equals(CopySetup.keyIds(wanted))
                                                    : table.key().equals(wanted.key()));
                                })
                        .toList();
        waiting.removeAll(outdated);
        return outdated;
    }

    /**
     * Alters the target as it has to be, and finds the route of each batch. Refuses if it cannot.
     */
    void prepare(CopySetup setup, TargetStore shared, long lastVersion) throws SQLException {
        if (needsSetup()) {
            routes.clear();
            boolean existed;
            try {
                existed = setup.alter(wanted, applied, others);
            } catch (NonRecoverableException refusal) {
                noteRenames(setup.schema());
                throw refusal;
            }
            MergeTarget target = setup.mirror().of(wanted);
            TargetStore store = shared.member(target, true);
            if (existed
                    && applied == null
                    && target.duplicatesOnReplay()
                    && store.highestVersion() > lastVersion) {
                throw target.refusal(
                        "table %s has the load versions of another job, so a restore could take its"
                                + " rows for ours. To keep them and start a new copy, run %s;",
                        target.table(),
                        setup.schema()
                                .renameTable(
                                        wanted.name(),
                                        setup.schema()
                                                .nameRules()
                                                .withEnding(wanted.name(), "_old")));
            }
            noteApplied(setup.schema());
            routes.put(wanted, new Route(target, store));
        }
        Set<MirrorTable> needed =
                waiting.stream()
                        .map(batch -> requireNonNull(batch.table()))
                        .collect(toCollection(HashSet::new));
        needed.add(wanted);
        routes.keySet().retainAll(needed);
        for (MirrorTable older : needed) {
            if (!routes.containsKey(older)) {
                MergeTarget target =
                        setup.mirror()
                                .of(
                                        older,
                                        older.columns().stream()
                                                .map(column -> column.named(nameNow(older, column)))
                                                .toList(),
                                        wanted);
                setup.createTypes(target);
                routes.put(older, new Route(target, shared.member(target, false)));
            }
        }
    }

    /**
     * Those that went through before a statement failed, since the source may rename a column
     * again.
     */
    private void noteRenames(TargetSchema schema) throws SQLException {
        MirrorTable last = applied;
        if (last != null && last.isSameLineageAs(wanted)) {
            Set<String> present = schema.typesOf(wanted.name()).keySet();
            List<MirrorColumn> columns =
                    last.columns().stream()
                            .map(
                                    column ->
                                            wanted.column(column.id())
                                                    .map(MirrorColumn::name)
                                                    .filter(
                                                            name ->
                                                                    present.contains(name)
                                                                            && !present.contains(
                                                                                    column.name()))
                                                    .map(column::named)
                                                    .orElse(column))
                            .toList();
            applied =
                    new MirrorTable(
                            last.name(),
                            last.load(),
                            last.revision(),
                            columns,
                            last.keyPlaces().stream()
                                    .map(place -> columns.get(place).name())
                                    .toList());
        }
    }

    /** Where the values of an older definition's column go. */
    private String nameNow(MirrorTable older, MirrorColumn column) {
        Optional<MirrorColumn> kept =
                older.isSameLineageAs(wanted)
                        ? wanted.column(column.id())
                        : wanted.columns().stream()
                                .filter(other -> other.name().equals(column.name()))
                                .findFirst();
        return kept.map(MirrorColumn::name)
                .orElse(
                        others.contains(column.name())
                                ? column.name()
                                : ColumnMapping.nowhere(column.id()));
    }

    void noteApplied(TargetSchema schema) throws SQLException {
        if (!wanted.equals(applied)) {
            applied = wanted;
            others =
                    schema.typesOf(wanted.name()).keySet().stream()
                            .filter(column -> !wanted.names().contains(column))
                            .toList();
        }
    }

    Route routeOf(MirrorTable table) {
        return requireNonNull(routes.get(table));
    }

    /** That of the definition which the target has, if it has been used since the start. */
    Optional<Route> route() {
        return Optional.ofNullable(applied).map(routes::get);
    }

    Optional<MirrorTable> applied() {
        return Optional.ofNullable(applied);
    }

    void write(ByteWriter out) {
        out.writeText(wanted.toText())
                .writeText(applied == null ? "" : applied.equals(wanted) ? "=" : applied.toText())
                .writeLong(others.size());
        others.forEach(out::writeText);
        // A table that stays stopped gains a batch at each checkpoint.
        List<MirrorTable> definitions =
                waiting.stream().map(batch -> requireNonNull(batch.table())).distinct().toList();
        out.writeLong(definitions.size());
        definitions.forEach(table -> out.writeText(table.toText()));
        out.writeLong(waiting.size());
        waiting.forEach(
                batch -> batch.of(null).write(out.writeLong(definitions.indexOf(batch.table()))));
    }

    static MirroredCopy read(ByteReader in) {
        MirroredCopy copy = new MirroredCopy(MirrorTable.of(in.readText()));
        String applied = in.readText();
        copy.applied =
                applied.isEmpty()
                        ? null
                        : applied.equals("=") ? copy.wanted : MirrorTable.of(applied);
        copy.others = Stream.generate(in::readText).limit(in.readInt()).toList();
        List<MirrorTable> definitions =
                Stream.generate(in::readText).limit(in.readInt()).map(MirrorTable::of).toList();
        for (int left = in.readInt(); left > 0; left--) {
            MirrorTable table = definitions.get(in.readInt());
            copy.waiting.add(StagedBatch.read(in, false).of(table));
        }
        return copy;
    }
}
