package io.tidemark.common.plan;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.kafka.sink.PublishedTopic;
import io.tidemark.common.error.Suggestion;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.sql.CatalogEntry;
import io.tidemark.common.sql.Query;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.syntax.TopicStatement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** The {@code CREATE TOPIC} statements of a script: which tables each topic holds. */
final class ScriptTopics {
    private final SqlSession session;
    private final ScriptTables tables;
    private final ScriptWrites writes;
    private final ConnectedDatabases connected;
    private final ScriptMirrors mirrors;
    private final Set<String> names = new HashSet<>();
    private final List<Runnable> databases = new ArrayList<>();

    ScriptTopics(
            SqlSession session,
            ScriptTables tables,
            ScriptWrites writes,
            ConnectedDatabases connected,
            ScriptMirrors mirrors) {
        this.connected = connected;
        this.mirrors = mirrors;
        this.session = session;
        this.tables = tables;
        this.writes = writes;
    }

    void add(TopicStatement topic) {
        if (!names.add(topic.name().value())) {
            if (topic.ifNotExists()) {
                return;
            }
            throw topic.name()
                    .error(
                            "topic "
                                    + topic.name()
                                    + " is already created above. Give this one another name.");
        }
        switch (topic.form()) {
            case QUERY -> {
                Query query = session.query(SqlText.of(topic.source()));
                TableShape shape =
                        new TableShape(topic.name().value(), query.rowType(), query.findKey());
                publish(topic, List.of(new ScriptWrites.Published(shape, query)));
            }
            case STABLE -> publish(topic, List.of(stable(topic)));
            case DATABASE -> {
                List<Token> anyTable = new ArrayList<>(topic.source());
                anyTable.add(topic.name());
                ObjectIdentifier place = session.qualify(anyTable);
                if (!mirrors.add(topic, place)) {
                    databases.add(() -> publish(topic, database(topic, place)));
                }
            }
        }
    }

    /**
     * Plans the AS DATABASE topics. They need the whole script's tables and writes, so come last.
     */
    void finish() {
        databases.forEach(Runnable::run);
    }

    private void publish(TopicStatement topic, List<ScriptWrites.Published> published) {
        writes.addTopic(
                new PublishedTopic(
                        topic,
                        published.stream().map(ScriptWrites.Published::shape).toList(),
                        session.job().settings()),
                published);
    }

    private ScriptWrites.Published stable(TopicStatement topic) {
        ObjectIdentifier id = session.qualify(topic.source());
        // Parsed only so that an unknown table fails with a suggestion.
        session.query(
                new SqlText(topic.source().get(0).position())
                        .add("SELECT * FROM ")
                        .add(topic.source()));
        return whole(session.find(id).orElseThrow(), topic);
    }

    private List<ScriptWrites.Published> database(TopicStatement topic, ObjectIdentifier place) {
        Token name = topic.source().get(topic.source().size() - 1);
        List<String> known = session.databases(place.getCatalogName());
        if (!known.contains(place.getDatabaseName())) {
            throw name.error(
                    "unknown database "
                            + name
                            + ". "
                            + Suggestion.forName(
                                    name.value(),
                                    known.isEmpty() ? List.of(session.currentDatabase()) : known));
        }
        String topicName = topic.name().value();
        for (String table :
                connected.isConnected(place)
                        ? connected.list(place.getDatabaseName())
                        : List.<String>of()) {
            var unused =
                    session.find(
                            ObjectIdentifier.of(
                                    place.getCatalogName(), place.getDatabaseName(), table));
        }
        List<ScriptWrites.Published> sources =
                tables.names().stream()
                        .filter(
                                id ->
                                        id.getCatalogName().equals(place.getCatalogName())
                                                && id.getDatabaseName()
                                                        .equals(place.getDatabaseName()))
                        .filter(id -> !writes.writesTo(id))
                        .flatMap(id -> session.find(id).stream())
                        .filter(tables::canBeRead)
                        // A table that reads this very topic would republish it without end.
                        .filter(
                                table ->
                                        !topicName.equals(
                                                table.definition().getOptions().get("topic")))
                        .map(table -> whole(table, topic))
                        .toList();
        if (sources.isEmpty()) {
            throw name.error(
                    "database "
                            + name
                            + " has no source table. Declare one in it that the script does not"
                            + " write, or publish a view or a stream with AS STABLE.");
        }
        return sources;
    }

    /** A table under its own name and key. PROCTIME() is no part of its rows. */
    private ScriptWrites.Published whole(CatalogEntry table, TopicStatement topic) {
        ResolvedSchema schema = table.schema();
        String select =
                schema.getColumns().stream()
                        .filter(
                                column ->
                                        !LogicalTypeChecks.isProctimeAttribute(
                                                column.getDataType().getLogicalType()))
                        .map(column -> Token.quote(column.getName()))
                        .collect(joining(", ", "SELECT ", " FROM "));
        SqlText text =
                new SqlText(topic.source().get(0).position())
                        .add(select + table.id().asSerializableString());
        if (!topic.where().isEmpty()) {
            text.add(" WHERE ").add(topic.where());
        }
        Query query = session.query(text);
        List<Integer> key =
                schema.getPrimaryKey()
                        .map(
                                declared ->
                                        declared.getColumns().stream()
                                                .map(query.rowType()::getFieldIndex)
                                                .toList())
                        .orElseGet(query::findKey);
        return new ScriptWrites.Published(
                new TableShape(table.id().getObjectName(), query.rowType(), key), query);
    }
}
