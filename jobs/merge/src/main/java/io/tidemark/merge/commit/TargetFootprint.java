package io.tidemark.merge.commit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.partitioningBy;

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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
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
                    Map<Boolean, List<Writing>> writings =
                            writingsIn(schema).stream()
                                    .collect(partitioningBy(writing -> isOwn(writing, pipeline)));
                    List<Writing> others = requireNonNull(writings.get(false));
                    if (others.isEmpty()) {
                        all.addAll(allIn(schema));
                        return;
                    }
                    all.addAll(ownIn(schema, schema.tables, others));
                    // The job may have had other targets before an edit.
                    for (Writing own : requireNonNull(writings.get(true))) {
                        all.addAll(
                                ownIn(
                                        schema,
                                        new OwnTables(
                                                schema.tables.target().sibling(own.target),
                                                own.job,
                                                own.target),
                                        others));
                    }
                    all.add(
                            Leftover.kept(
                                    place(),
                                    "the shared tables "
                                            + schema.tables.target().sibling("tidemark_*"),
                                    "job '%s' uses them for %s"
                                            .formatted(others.get(0).job, others.get(0).target)));
                });
        return all;
    }

    /**
     * A job's name is its identity, but two scripts in different folders may get the same by
     * default.
     */
    private boolean isOwn(Writing writing, Retired pipeline) {
        return pipeline.jobs().contains(writing.job)
                && !pipeline.usedHere()
                        .test(
                                new Endpoint(
                                        Endpoint.Access.WRITE,
                                        Endpoint.Kind.TABLE,
                                        writing.target,
                                        target().database().address(),
                                        "",
                                        writing.target));
    }

    private static Set<Writing> writingsIn(Schema schema) throws SQLException {
        Set<Writing> all = new LinkedHashSet<>();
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

    private List<Leftover> ownIn(Schema schema, OwnTables tables, List<Writing> others)
            throws SQLException {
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
            for (String table :
                    tables.equals(schema.tables)
                            ? rejectsIn(schema).tablesWithRejects()
                            : List.of(name)) {
                rows(
                                schema,
                                tables.writer(),
                                tables.rejects(),
                                null,
                                OF_WRITER,
                                table,
                                tables.writer())
                        .ifPresent(all::add);
            }
        }
        rows(schema, tables.writer(), tables.stops(), null, "mirror = ?", name).ifPresent(all::add);
        rows(schema, tables.writer(), tables.ledger(), shared, OF_WRITER, name, tables.writer())
                .ifPresent(all::add);
        rows(schema, tables.writer(), tables.writers(), null, OF_WRITER, name, tables.writer())
                .ifPresent(all::add);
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
            String job,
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
                        "the rows of job '%s' for %s in %s".formatted(job, values[0], table),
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
