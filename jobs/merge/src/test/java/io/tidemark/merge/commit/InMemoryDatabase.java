package io.tidemark.merge.commit;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.SourceStamp;
import io.tidemark.common.error.Position;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.StageWriter;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.store.TargetContents;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.store.TargetSchema;
import io.tidemark.merge.store.TargetSession;
import io.tidemark.merge.store.TargetStore;
import io.tidemark.merge.table.AppendUpdates;
import io.tidemark.merge.table.DeletePolicy;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetLayout;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * A database with one {@code append} target {@code t (id)}, for the commit protocol's tests. It
 * understands the little SQL that the committer sends, and can fail at any step.
 */
final class InMemoryDatabase implements AutoCloseable {
    static final TableShape SHAPE =
            new TableShape(
                    "t",
                    RowType.of(new LogicalType[] {new IntType()}, new String[] {"id"}),
                    List.of());

    /** Operators get a deserialized copy of the dialect, which finds its database here. */
    private static final Map<UUID, InMemoryDatabase> OPEN = new ConcurrentHashMap<>();

    private static final OwnTables NAMES = new OwnTables(new TableName("public", "t"), "job", "t");
    private static final Pattern SELECT =
            Pattern.compile("SELECT (.*) FROM public\\.(\\w+) WHERE (.*)");
    private static final Pattern COMPARISON =
            Pattern.compile("(\\w+) (=|<>|<|>|BETWEEN) '?([-\\w?]+)'?(?: AND (\\d+))?");

    private final UUID id = UUID.randomUUID();
    private final boolean transactional;
    private Map<String, List<Map<String, Object>>> tables = new HashMap<>();
    private long newestEpoch;
    private int stepsToFailure = -1;
    private boolean losesNextAnswer;

    /** Without transactions, as in ClickHouse, each write is visible and lasting at once. */
    InMemoryDatabase(boolean transactional) {
        this.transactional = transactional;
        OPEN.put(id, this);
    }

    TargetDialect dialect(AppendUpdates updates) {
        Duration week = Duration.ofDays(7);
        Database unused =
                new Database(
                        "jdbc:postgresql://unused/db", null, null, new Position("a.sql", 1, 1));
        return new Dialect(
                id,
                new MergeTarget(
                        unused,
                        NAMES.target(),
                        SHAPE,
                        NAMES.writer(),
                        MergeStrategy.APPEND,
                        updates,
                        null,
                        week,
                        week,
                        null,
                        true,
                        DeletePolicy.APPLY,
                        Map.of(),
                        null));
    }

    /** Stages new rows as the one batch of a commit. */
    Commit stage(int... ids) {
        UUID attempt = UUID.randomUUID();
        load(
                attempt,
                IntStream.range(0, ids.length)
                        .mapToObj(
                                i ->
                                        new StagedChange(
                                                i, false, 0, 0, "c", null, List.of("" + ids[i])))
                        .toList());
        return new Commit(UUID.randomUUID(), List.of(new StagedBatch(attempt, 0, ids.length)));
    }

    private void load(UUID attempt, List<StagedChange> changes) {
        for (StagedChange change : changes) {
            rowsOf(tables, NAMES.stage().table())
                    .add(
                            Map.of(
                                    "tidemark_attempt",
                                    attempt,
                                    "tidemark_sequence",
                                    change.sequence(),
                                    "change",
                                    change));
        }
    }

    /** Breaks the connection after so many more steps, or never if that is negative. */
    void failAfter(int steps) {
        stepsToFailure = steps;
    }

    /** The next transaction commits, but its client gets an error. */
    void loseNextAnswer() {
        losesNextAnswer = true;
    }

    List<Integer> ids() {
        return rowsOf(tables, "t").stream().map(row -> (Integer) row.get("id")).sorted().toList();
    }

    /** Each commit as its load version and its number of changes. */
    List<String> ledger() {
        return rowsOf(tables, NAMES.ledger().table()).stream()
                .map(row -> row.get("load_version") + ":" + row.get("changes"))
                .toList();
    }

    List<Object> rejects() {
        return rowsOf(tables, NAMES.rejects().table()).stream()
                .map(row -> row.get("detail"))
                .toList();
    }

    int stagedRows() {
        return rowsOf(tables, NAMES.stage().table()).size();
    }

    boolean hasStage() {
        return tables.containsKey(NAMES.stage().table());
    }

    void truncateStage() {
        rowsOf(tables, NAMES.stage().table()).clear();
    }

    private static List<Map<String, Object>> rowsOf(
            Map<String, List<Map<String, Object>>> tables, String name) {
        return tables.computeIfAbsent(name, unused -> new ArrayList<>());
    }

    /** Comparisons that are joined by AND. */
    private static Predicate<Map<String, Object>> where(String condition, Object... values) {
        Iterator<Object> parameters = List.of(values).iterator();
        Predicate<Map<String, Object>> all = row -> true;
        for (MatchResult part : COMPARISON.matcher(condition).results().toList()) {
            String wanted =
                    part.group(3).equals("?") ? parameters.next().toString() : part.group(3);
            all = all.and(row -> holds(row.get(part.group(1)).toString(), part, wanted));
        }
        return all;
    }

    private static boolean holds(String value, MatchResult comparison, String wanted) {
        return switch (comparison.group(2)) {
            case "=" -> value.equals(wanted);
            case "<>" -> !value.equals(wanted);
            case "<" -> Long.parseLong(value) < Long.parseLong(wanted);
            case ">" -> Long.parseLong(value) > Long.parseLong(wanted);
            default ->
                    Long.parseLong(value) >= Long.parseLong(wanted)
                            && Long.parseLong(value) <= Long.parseLong(comparison.group(4));
        };
    }

    @Override
    public void close() {
        OPEN.remove(id);
    }

    private record Dialect(UUID database, MergeTarget target) implements TargetDialect {
        @Override
        public TargetSchema openSchema() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void check(Consumer<String> warnings) {}

        @Override
        public StageWriter openStage() {
            return new StageWriter() {
                @Override
                public void load(UUID attempt, long batchStart, List<StagedChange> changes) {
                    OPEN.get(database).load(attempt, changes);
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public TargetStore openStore() {
            return OPEN.get(database).new Store(target);
        }

        @Override
        public Optional<SourceStamp> readStamp() {
            return Optional.empty();
        }

        @Override
        public Optional<TargetLayout> describe() {
            throw new UnsupportedOperationException();
        }

        @Override
        public TargetContents contents() {
            throw new UnsupportedOperationException();
        }
    }

    private final class Store implements TargetStore, TargetSession {

        private final MergeTarget target;
        private Map<String, List<Map<String, Object>>> transaction;
        private long epoch;

        Store(MergeTarget target) {
            this.target = target;
        }

        private void step() throws SQLException {
            if (stepsToFailure-- == 0) {
                throw new SQLException("The connection broke.");
            }
        }

        private List<Map<String, Object>> table(String name) throws SQLException {
            step();
            return rowsOf(transaction == null ? tables : transaction, name);
        }

        @Override
        public OwnTables tables() {
            return NAMES;
        }

        @Override
        public TargetSession session() {
            return this;
        }

        @Override
        public TargetStore member(MergeTarget table, boolean setsUp) {
            throw new UnsupportedOperationException();
        }

        @Override
        public long newestEpoch() {
            return newestEpoch;
        }

        @Override
        public long takeOver() throws SQLException {
            step();
            epoch = ++newestEpoch;
            return epoch;
        }

        @Override
        public void begin() throws SQLException {
            step();
            if (epoch != newestEpoch) {
                throw target.fencedOff();
            }
            transaction = transactional ? new HashMap<>(tables) : tables;
            transaction.replaceAll((name, rows) -> new ArrayList<>(rows));
        }

        @Override
        public void end() throws SQLException {
            step();
            tables = transaction;
            transaction = null;
            if (losesNextAnswer) {
                losesNextAnswer = false;
                throw new SQLException("The answer was lost.");
            }
        }

        @Override
        public void expectNullKeys(Set<Integer> keyColumns, List<StagedBatch> batches) {}

        @Override
        public List<StagedChange> apply(StagedBatch batch, long version) throws SQLException {
            List<StagedChange> refused = new ArrayList<>();
            for (var row :
                    table(NAMES.stage().table()).stream()
                            .filter(where(batch.condition()))
                            .toList()) {
                StagedChange change = (StagedChange) row.get("change");
                if (change.refusal() != null) {
                    refused.add(change);
                } else {
                    table("t")
                            .add(
                                    Map.of(
                                            "id",
                                            Integer.valueOf(change.cells().get(0)),
                                            "load_version",
                                            version));
                }
            }
            return refused;
        }

        @Override
        public void undoAfter(long version) throws SQLException {
            delete(NAMES.target(), "load_version > ?", version);
        }

        @Override
        public boolean commitsInParts() {
            return !transactional;
        }

        @Override
        public long highestVersion() throws SQLException {
            return number("SELECT max(load_version) FROM public.t WHERE true");
        }

        @Override
        public void prune() {}

        @Override
        public void unstage(StagedBatch batch) throws SQLException {
            delete(NAMES.stage(), batch.condition());
        }

        @Override
        public void unstageAllBut(Set<UUID> attempts) throws SQLException {
            table(NAMES.stage().table())
                    .removeIf(row -> !attempts.contains((UUID) row.get("tidemark_attempt")));
        }

        @Override
        public void execute(String sql, Object... values) throws SQLException {
            if (sql.startsWith("DROP TABLE")) {
                transaction.remove(NAMES.stage().table());
            } else if (sql.contains(NAMES.ledger().table())) {
                table(NAMES.ledger().table())
                        .add(
                                Map.of(
                                        "target",
                                        values[0],
                                        "load_version",
                                        values[1],
                                        "writer",
                                        values[2],
                                        "commit_id",
                                        values[4],
                                        "changes",
                                        values[5],
                                        "committed_at",
                                        0));
            } else {
                for (int i = 0; i < values.length; i += 6) {
                    table(NAMES.rejects().table())
                            .add(
                                    Map.of(
                                            "target",
                                            values[i],
                                            "writer",
                                            values[i + 1],
                                            "load_version",
                                            values[i + 2],
                                            "detail",
                                            values[i + 3]));
                }
            }
        }

        @Override
        public List<List<String>> query(String sql, Object... values) throws SQLException {
            MatchResult select = SELECT.matcher(sql).results().findFirst().orElseThrow();
            List<Map<String, Object>> rows =
                    table(select.group(2)).stream().filter(where(select.group(3), values)).toList();
            if (select.group(1).equals("count(*)")) {
                return List.of(List.of("" + rows.size()));
            }
            boolean max = select.group(1).equals("max(load_version)");
            Comparator<Map<String, Object>> byVersion =
                    Comparator.comparing(row -> (Long) row.get("load_version"));
            return rows.stream()
                    .sorted(max || sql.contains(" DESC") ? byVersion.reversed() : byVersion)
                    .limit(1)
                    .map(
                            row ->
                                    Stream.of((max ? "load_version" : select.group(1)).split(", "))
                                            .map(column -> row.get(column).toString())
                                            .toList())
                    .toList();
        }

        @Override
        public void delete(TableName table, String condition, Object... values)
                throws SQLException {
            table(table.table()).removeIf(where(condition, values));
        }

        @Override
        public String quote(String identifier) {
            return identifier;
        }

        /** All commits are made at time 0, so none is ever old enough to be pruned. */
        @Override
        public String ago(Duration time) {
            return "-1";
        }

        @Override
        public void close() {
            transaction = null;
        }
    }
}
