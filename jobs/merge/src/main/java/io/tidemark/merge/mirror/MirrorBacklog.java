package io.tidemark.merge.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.merge.store.Backlog;
import io.tidemark.merge.store.CommitLedger;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.StopTable;
import io.tidemark.merge.store.TargetStore;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * Decides, ahead of each commit, which tables of a mirror take part in it. A table whose target
 * cannot take its definition stops. Its batches stay in the stage, and go into the first commit
 * after it has been mended.
 */
final class MirrorBacklog implements Backlog {
    private final CopySetup setup;
    private final TargetStore shared;
    private final StopTable stopTable;
    private final NameChecks names;

    /** The oldest first, since it keeps a name that a newer one collides with. */
    private final Map<String, MirroredCopy> copies = new LinkedHashMap<>();

    private final Map<String, MirrorTable> expected = new HashMap<>();
    private final Map<String, String> stops = new TreeMap<>();
    private final Map<String, String> takenNames = new HashMap<>();
    private final List<StagedBatch> discarded = new ArrayList<>();

    /** What the stop table says now. Null until it has been read. */
    private @Nullable Map<String, String> recorded;

    private boolean knowsSchema;

    MirrorBacklog(CopySetup setup, TargetStore shared) {
        this.setup = setup;
        this.shared = shared;
        this.stopTable = new StopTable(shared.session(), shared.tables());
        this.names = new NameChecks(setup.mirror(), setup.schema().nameRules());
    }

    /** The tables of the saved state, with those that only its unconfirmed commits have. */
    Collection<MirrorTable> known() {
        Map<String, MirrorTable> all = new HashMap<>(expected);
        copies.forEach((name, copy) -> all.put(name, copy.wanted()));
        return all.values();
    }

    @Override
    public void expect(List<StagedBatch> batches) {
        batches.stream()
                .map(batch -> requireNonNull(batch.table()))
                .forEach(table -> expected.put(table.name(), table));
    }

    Collection<MirroredCopy> copies() {
        return copies.values();
    }

    MirroredCopy.Route routeOf(StagedBatch batch) {
        MirrorTable table = requireNonNull(batch.table());
        return requireNonNull(copies.get(table.name())).routeOf(table);
    }

    @Override
    public List<StagedBatch> admit(
            List<StagedBatch> batches, SupplierWithException<Optional<Long>, SQLException> done)
            throws SQLException {
        batches.forEach(this::take);
        Optional<Long> version = done.get();
        Set<String> leftOut =
                version.isPresent() ? stopTable.at(version.get()).keySet() : prepare(copy -> true);
        List<StagedBatch> due = new ArrayList<>();
        for (MirroredCopy copy : copies.values()) {
            if (copy.isWaiting() && !leftOut.contains(copy.wanted().name())) {
                copy.noteApplied(setup.schema());
                due.addAll(copy.waiting());
                copy.waiting().clear();
            }
        }
        return due;
    }

    /** A definition without columns says that the script no longer chooses the table. */
    private void take(StagedBatch batch) {
        MirrorTable table = requireNonNull(batch.table());
        if (!table.columns().isEmpty()) {
            MirroredCopy copy =
                    copies.computeIfAbsent(table.name(), unused -> new MirroredCopy(table));
            copy.take(batch);
            if (setup.mirror().hasKey(table)) {
                discarded.addAll(copy.takeOutdated());
            }
        } else if (copies.containsKey(table.name())) {
            discarded.addAll(requireNonNull(copies.remove(table.name())).waiting());
            stops.computeIfPresent(table.name(), (name, cause) -> "");
            takenNames.clear();
        }
    }

    /** Gives the tables that are stopped then. */
    private Set<String> prepare(Predicate<MirroredCopy> chosen) throws SQLException {
        List<MirroredCopy> due =
                copies.values().stream().filter(MirroredCopy::isWaiting).filter(chosen).toList();
        long lastVersion = 0;
        if (due.stream().anyMatch(MirroredCopy::needsSetup)) {
            // So that an instance which has been replaced alters nothing.
            shared.begin();
            shared.end();
            lastVersion = new CommitLedger(shared.session(), shared.tables()).lastVersion();
            if (takenNames.isEmpty()) {
                copies.values()
                        .forEach(
                                copy ->
                                        copy.applied()
                                                .ifPresent(
                                                        table ->
                                                                names.collision(
                                                                        table, takenNames)));
            }
        }
        for (MirroredCopy copy : due) {
            String cause = attempt(copy, lastVersion);
            if (!cause.isEmpty() || stops.containsKey(copy.wanted().name())) {
                stops.put(copy.wanted().name(), cause);
            }
        }
        return stopped().keySet();
    }

    /** Gives the cause if it fails. */
    private String attempt(MirroredCopy copy, long lastVersion) throws SQLException {
        MirrorTable table = copy.wanted();
        if (!knowsSchema) {
            setup.demandOtherSchema(table);
            knowsSchema = true;
        }
        Optional<String> obstacle =
                copy.needsSetup()
                        ? names.collision(table, takenNames).or(() -> names.obstacle(table))
                        : Optional.empty();
        try {
            if (obstacle.isEmpty()) {
                copy.prepare(setup, shared, lastVersion);
            }
            return obstacle.orElse("");
        } catch (NonRecoverableException refusal) {
            return setup.mirror().template().database().causeOf(refusal);
        } catch (SQLException e) {
            if (MirroredCopy.isOutage(e)) {
                throw e;
            }
            return "the target refuses it: %s. Mend that, or name the table in 'exclude-tables'."
                    .formatted(CopySetup.clauseOf(e));
        }
    }

    private Map<String, String> stopped() {
        return stops.entrySet().stream()
                .filter(stop -> !stop.getValue().isEmpty())
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public void record(long version) throws SQLException {
        Map<String, String> before = recorded != null ? recorded : stopTable.at(version);
        Map<String, String> now = stopped();
        for (String table :
                Stream.concat(before.keySet().stream(), now.keySet().stream()).collect(toSet())) {
            if (!Objects.equals(before.get(table), now.get(table))) {
                stopTable.add(table, version, now.getOrDefault(table, ""));
            }
        }
        recorded = now;
        for (StagedBatch batch : discarded) {
            shared.unstage(batch);
        }
        discarded.clear();
    }

    void undoAfter(long version) throws SQLException {
        stopTable.removeAfter(version);
        recorded = null;
    }

    @Override
    public void retry() throws SQLException {
        Set<String> stopped = stopped().keySet();
        prepare(copy -> stopped.contains(copy.wanted().name()));
    }

    @Override
    public boolean isDue() {
        Map<String, String> stopped = stopped();
        return copies.values().stream()
                        .anyMatch(
                                copy ->
                                        copy.isWaiting()
                                                && !stopped.containsKey(copy.wanted().name()))
                || (recorded != null && !recorded.keySet().equals(stopped.keySet()));
    }

    @Override
    public Set<UUID> attempts() {
        return copies.values().stream()
                .flatMap(copy -> copy.waiting().stream())
                .map(StagedBatch::attempt)
                .collect(toSet());
    }

    @Override
    public Map<String, String> stops() {
        return stops;
    }

    @Override
    public void write(ByteWriter out) {
        out.writeLong(copies.size());
        copies.values().forEach(copy -> copy.write(out));
    }

    @Override
    public void restore(ByteReader in) {
        for (int left = in.readInt(); left > 0; left--) {
            MirroredCopy copy = MirroredCopy.read(in);
            copies.put(copy.wanted().name(), copy);
        }
    }
}
