package io.tidemark.merge.commit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.change.Reject;
import io.tidemark.common.connector.Endpoint;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.Leftover;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.RejectTable;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.store.TargetSchema;
import io.tidemark.merge.store.TargetSession;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What a job keeps beside a target, or beside the tables of a mirror. Of the tables that all jobs
 * in a schema share, it has only its own rows, and the last job takes the tables with it.
 */
public record TargetFootprint(TargetDialect dialect) implements Footprint {
    /** Not ClickHouse's copies, one of which may hold a target's rows after a crash. */
    private static final Pattern WORK_TABLE =
            Pattern.compile("tidemark_(stage|tombstones|keys|shape|inbox|draft)_.+");

    private static final String OF_WRITER = "target = ? AND writer = ?";

    private MergeTarget target() {
        return dialect.target();
    }

    @Override
    public List<Endpoint> endpoints() {
        MergeTarget target = target();
        String whole = requireNonNullElse(target.table().schema(), target.database().name());
        return List.of(
                new Endpoint(
                        Endpoint.Access.WRITE,
                        target.isMirror() ? Endpoint.Kind.DATABASE : Endpoint.Kind.TABLE,
                        target.isMirror() ? whole : target.table().toString(),
                        target.database().address(),
                        target.shape().name(),
                        target.table().table()));
    }

    /** The target's schema, with the names of our tables in it. */
    private record Schema(TargetSession session, OwnTables tables, List<String> names) {
        boolean has(TableName table) {
            return names.contains(table.table());
        }
    }

    /** A job, and a target that it has written. */
    private record Writing(String target, String job) {}

    private void connected(ThrowingConsumer<Schema, SQLException> work) {
        try (TargetSchema schema = dialect.openSchema()) {
            TableName placed = new TableName(schema.name(), target().table().table());
            work.accept(
                    new Schema(
                            schema.session(), OwnTables.of(placed, target()), schema.ownTables()));
        } catch (SQLException e) {
            throw target().database().refusal(e);
        }
    }

    @Override
    public List<Leftover> installed(Retired pipeline) {
        List<Leftover> all = new ArrayList<>();
        connected(
                schema -> {
                    List<Writing> others = othersIn(schema, pipeline);
                    all.addAll(others.isEmpty() ? allIn(schema) : ownIn(schema, others));
                });
        return all;
    }

    /** Two pipelines may have one name, so a target that no script names is another job's. */
    private static List<Writing> othersIn(Schema schema, Retired pipeline) throws SQLException {
        Set<String> targets = pipeline.endpoints().stream().map(Endpoint::client).collect(toSet());
        List<Writing> all = new ArrayList<>();
        for (TableName list : List.of(schema.tables.writers(), schema.tables.ledger())) {
            if (schema.has(list)) {
                schema.session
                        .query(
                                "SELECT DISTINCT target, writer FROM "
                                        + schema.session.name(list)
                                        + " ORDER BY target, writer")
                        .forEach(
                                row ->
                                        all.add(
                                                new Writing(
                                                        requireNonNull(row.get(0)),
                                                        requireNonNull(row.get(1)))));
            }
        }
        all.removeIf(
                writing ->
                        pipeline.jobs().contains(writing.job) && targets.contains(writing.target));
        return all;
    }

    private List<Leftover> allIn(Schema schema) {
        OwnTables tables = schema.tables;
        return Stream.concat(
                        schema.names.stream()
                                .filter(WORK_TABLE.asMatchPredicate())
                                .map(tables.target()::sibling),
                        Stream.of(
                                        tables.rejects(),
                                        tables.stops(),
                                        tables.ledger(),
                                        tables.writers())
                                .filter(schema::has))
                .map(table -> drop(table, null))
                .toList();
    }

    private List<Leftover> ownIn(Schema schema, List<Writing> others) throws SQLException {
        OwnTables tables = schema.tables;
        String name = tables.target().table();
        // The other writer has numbered its commits after ours, and needs our tombstones.
        String shared =
                others.stream()
                        .filter(other -> other.target.equals(name))
                        .map(other -> "job '%s' writes %s too".formatted(other.job, name))
                        .findFirst()
                        .orElse(null);
        List<Leftover> all = new ArrayList<>();
        for (TableName table : List.of(tables.stage(), tables.tombstones(), tables.keys())) {
            if (schema.has(table)) {
                all.add(drop(table, table.equals(tables.stage()) ? null : shared));
            }
        }
        if (schema.has(tables.rejects())) {
            for (String table : rejectsIn(schema).tablesWithRejects()) {
                rows(schema, tables.rejects(), null, OF_WRITER, table, tables.writer())
                        .ifPresent(all::add);
            }
        }
        rows(schema, tables.stops(), null, "mirror = ?", name).ifPresent(all::add);
        rows(schema, tables.ledger(), shared, OF_WRITER, name, tables.writer()).ifPresent(all::add);
        rows(schema, tables.writers(), null, OF_WRITER, name, tables.writer()).ifPresent(all::add);
        all.add(
                Leftover.kept(
                        place(),
                        "the shared tables " + tables.target().sibling("tidemark_*"),
                        "job '%s' uses them for %s"
                                .formatted(others.get(0).job, others.get(0).target)));
        return all;
    }

    private Leftover drop(TableName table, @Nullable String keptBecause) {
        return new Leftover(
                place(),
                "table " + table,
                keptBecause,
                () -> connected(schema -> schema.session.drop(table)));
    }

    /** The first of the values names the target. Empty if there is no such row. */
    private Optional<Leftover> rows(
            Schema schema,
            TableName table,
            @Nullable String keptBecause,
            String condition,
            Object... values)
            throws SQLException {
        if (!schema.has(table)
                || schema.session.number(
                                "SELECT count(*) FROM "
                                        + schema.session.name(table)
                                        + " WHERE "
                                        + condition,
                                values)
                        == 0) {
            return Optional.empty();
        }
        return Optional.of(
                new Leftover(
                        place(),
                        "the rows of job '%s' for %s in %s"
                                .formatted(target().writer(), values[0], table),
                        keptBecause,
                        () -> connected(later -> later.session.delete(table, condition, values))));
    }

    private String place() {
        return target().database().title();
    }

    private RejectTable rejectsIn(Schema schema) {
        return new RejectTable(schema.session, schema.tables, target());
    }

    @Override
    public void readRejects(Consumer<Reject> reader) {
        connected(
                schema -> {
                    if (schema.has(schema.tables.rejects())) {
                        rejectsIn(schema).forEach(reader);
                    }
                });
    }
}
