package io.tidemark.merge.mirror;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.MirrorSink;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.merge.commit.CommitOperator;
import io.tidemark.merge.commit.TargetFootprint;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.store.CommitLedger;
import io.tidemark.merge.store.CommitTarget;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.TargetSchema;
import io.tidemark.merge.store.TargetStore;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetLayout;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;

/**
 * Adds the operators that keep the copy of a whole database, and opens its store for the committer.
 */
public record MirrorMergeSink(MirrorTarget mirror, boolean replaysIfBehind)
        implements MirrorSink, CommitTarget {
    @Override
    public MergeTarget target() {
        return mirror.whole(0);
    }

    @Override
    public TargetStore openStore() throws SQLException {
        TargetSchema schema = mirror.openCreatedSchema();
        try {
            MirrorTarget placed = mirror.in(schema);
            return new MirrorStore(
                    new CopySetup(placed, schema), TargetDialects.of(placed.whole(0)).openStore());
        } catch (SQLException | RuntimeException e) {
            schema.close();
            throw e;
        }
    }

    @Override
    public Footprint footprint() {
        return new TargetFootprint(TargetDialects.of(target()));
    }

    @Override
    public void preflight(List<MirrorTable> tables, Consumer<String> warnings) {
        Database database = mirror.template().database();
        try (TargetSchema schema = mirror.openSchema()) {
            MirrorTarget placed = mirror.in(schema);
            NameChecks names = new NameChecks(placed, schema.nameRules());
            Optional<String> collision = names.collisionIn(tables);
            if (collision.isPresent()) {
                throw database.refusal(collision.get());
            }
            boolean exists = schema.exists();
            if (exists) {
                TargetDialects.of(placed.whole(0)).check(warnings);
            }
            CopySetup setup = new CopySetup(placed, schema);
            for (MirrorTable table : tables.stream().limit(1).toList()) {
                setup.demandOtherSchema(table);
            }
            for (MirrorTable table : tables) {
                Optional<String> comment =
                        exists ? schema.commentOf(table.name()) : Optional.empty();
                comment.ifPresent(found -> setup.demandSameOrigin(table, found));
                Optional<String> obstacle = names.obstacle(table);
                // What one of ours needs depends on the saved state.
                if (obstacle.isEmpty()
                        && comment.isPresent()
                        && !TargetLayout.isOurs(comment.get())) {
                    obstacle = obstacleIn(setup, table, comment.get());
                }
                obstacle.ifPresent(
                        cause ->
                                warnings.accept(
                                        "%s: table '%s' cannot be copied yet: %s"
                                                .formatted(
                                                        database.declaredAt(),
                                                        table.name(),
                                                        cause)));
            }
        } catch (SQLException e) {
            throw database.refusal(e);
        }
    }

    @Override
    public Optional<String> keeperOf(String table) {
        try (TargetSchema schema = mirror.openSchema()) {
            Optional<String> comment = schema.commentOf(table);
            if (comment.isEmpty()) {
                return Optional.empty();
            }
            OwnTables tables =
                    new OwnTables(
                            new TableName(schema.name(), table), target().writer(), mirror.name());
            if (new CommitLedger(schema.session(), tables).othersCommittedAfter(0)) {
                return Optional.of("another job that writes table '" + table + "'");
            }
            return comment.flatMap(CopyStamp::in).filter(stamp -> !stamp.keeps()).isPresent()
                    ? Optional.empty()
                    : Optional.of(
                            "'deletes', a dropped partition or another writer of table '"
                                    + table
                                    + "'");
        } catch (SQLException e) {
            throw mirror.template().database().refusal(e);
        }
    }

    private Optional<String> obstacleIn(CopySetup setup, MirrorTable table, String comment)
            throws SQLException {
        try {
            setup.plan(table, null, List.of(), comment);
            TargetDialects.of(setup.mirror().of(table)).check(ignored -> {});
            return Optional.empty();
        } catch (NonRecoverableException refusal) {
            return Optional.of(mirror.template().database().causeOf(refusal));
        }
    }

    @Override
    public void write(DataStream<Event> events, Rejects rejects, String uid) {
        DataStream<Event> all =
                new StaleRowsOperator(mirror)
                        .chainedTo(
                                DataStreamUtils.reinterpretAsKeyedStream(
                                        events, event -> Bytes.EMPTY, BytesSerializer.TYPE),
                                uid + "/stale-rows",
                                EventSerializer.TYPE);
        CommitOperator.after(
                new MirrorStageOperator(mirror).chainedTo(all, uid + "/stage", StagedBatch.TYPE),
                this,
                replaysIfBehind,
                null,
                uid);
    }
}
