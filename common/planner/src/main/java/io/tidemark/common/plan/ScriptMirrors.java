package io.tidemark.common.plan;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.InMemoryTopic;
import io.tidemark.common.changelog.kafka.sink.MirrorTopicSink;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.MirrorSink;
import io.tidemark.common.connector.MirrorSource;
import io.tidemark.common.connector.PreflightCheck;
import io.tidemark.common.error.Position;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.script.Token;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.state.RepairFlag;
import io.tidemark.common.state.RepairRequests;
import io.tidemark.common.syntax.MirrorStatement;
import io.tidemark.common.syntax.TopicStatement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.jspecify.annotations.Nullable;

/** The statements of a script that keep a copy of a whole connected database. */
final class ScriptMirrors {
    /**
     * One copy.
     *
     * @param topic the topic that it is, or null if it is a database
     */
    record Mirror(
            String sourceName,
            MirrorSource source,
            MirrorSink sink,
            @Nullable String topic,
            Position position,
            String uid)
            implements PreflightCheck {
        @Override
        public void preflight(Consumer<String> warnings) {
            sink.preflight(source.tables(), warnings);
        }

        @Override
        public Optional<Footprint> footprint() {
            return Optional.of(sink.footprint());
        }
    }

    private final SqlSession session;
    private final JobContext job;
    private final ConnectedDatabases databases;
    private final Map<String, MirrorSource> sources = new LinkedHashMap<>();
    private final List<Supplier<Mirror>> statements = new ArrayList<>();
    private final List<Mirror> mirrors = new ArrayList<>();

    ScriptMirrors(SqlSession session, ConnectedDatabases databases) {
        this.session = session;
        this.job = session.job();
        this.databases = databases;
    }

    /** Takes a statement whose own database has been created. */
    void add(MirrorStatement statement) {
        String target = connected(statement.target(), "Give it 'connector' = 'merge'.");
        String source =
                connected(
                        statement.source(),
                        "Create it ahead of this, with 'connector' = 'capture', or with 'changelog'"
                                + " and a 'topic'.");
        String uid = job.uid("sink", target + ".*");
        statements.add(
                () ->
                        new Mirror(
                                source,
                                sourceOf(source),
                                databases.mirrorSink(target, source),
                                null,
                                statement.creation().position(),
                                uid));
    }

    /** False unless it has meta messages, and its database is captured. */
    boolean add(TopicStatement topic, ObjectIdentifier anyTable) {
        String source = anyTable.getDatabaseName();
        if (!topic.withMeta() || !databases.isCaptured(anyTable)) {
            return false;
        }
        String name = topic.name().value();
        String uid = job.uid("topic", name);
        statements.add(
                () ->
                        new Mirror(
                                source,
                                sourceOf(source),
                                new MirrorTopicSink(topic.name(), job.settings()),
                                name,
                                topic.name().position(),
                                uid));
        return true;
    }

    private String connected(List<Token> path, String remedy) {
        Token name = path.get(path.size() - 1);
        ObjectIdentifier anyTable = session.qualify(Token.concat(path, List.of(name)));
        if (!databases.isConnected(anyTable)) {
            throw name.error(
                    "there is no database %s with a connector. %s".formatted(name, remedy));
        }
        return anyTable.getDatabaseName();
    }

    private MirrorSource sourceOf(String database) {
        return sources.computeIfAbsent(database, databases::mirrorSource);
    }

    /** Comes last, since any statement may give one of the tables its own options. */
    void finish() {
        statements.forEach(statement -> mirrors.add(statement.get()));
        RepairRequests repairs = job.settings().repairs();
        sources.forEach(
                (database, source) -> {
                    repairs.offer(RepairFlag.RESNAPSHOT, database);
                    repairs.noteStartingOver(uidOf(database), true);
                    if (!repairs.namesWithin(RepairFlag.RESNAPSHOT, database).isEmpty()) {
                        source.tables()
                                .forEach(
                                        table ->
                                                repairs.offer(
                                                        RepairFlag.RESNAPSHOT,
                                                        database + "." + table.name()));
                    }
                });
        mirrors.forEach(mirror -> repairs.noteStartingOver(mirror.uid, true));
    }

    private static String uidOf(String source) {
        return "table:" + source + ".*";
    }

    List<Mirror> all() {
        return List.copyOf(mirrors);
    }

    /** The tables of the topics, as they are now. Connects only if there is such a topic. */
    List<InMemoryTopic.Place> places() {
        return mirrors.stream()
                .filter(mirror -> mirror.topic != null)
                .flatMap(
                        mirror ->
                                mirror.source.tables().stream()
                                        .map(
                                                table ->
                                                        new InMemoryTopic.Place(
                                                                requireNonNull(mirror.topic),
                                                                TableShape.of(table))))
                .toList();
    }

    void addToJob() {
        Map<String, DataStream<Event>> events = new HashMap<>();
        sources.forEach(
                (database, source) -> {
                    job.addPreflight(source);
                    events.put(
                            database,
                            source.read(job.environment(), job.rejects(), uidOf(database)));
                });
        for (Mirror mirror : mirrors) {
            job.addPreflight(mirror);

            mirror.sink.write(
                    requireNonNull(events.get(mirror.sourceName)), job.rejects(), mirror.uid);
        }
    }
}
