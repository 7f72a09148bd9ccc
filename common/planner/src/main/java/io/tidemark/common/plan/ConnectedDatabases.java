package io.tidemark.common.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.TopicCatalog;
import io.tidemark.common.changelog.options.ChangelogOptions;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DatabaseCatalog;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.connector.MirrorSink;
import io.tidemark.common.connector.MirrorSource;
import io.tidemark.common.error.Position;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.error.Suggestion;
import io.tidemark.common.error.UnpublishedTopicException;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.sql.ConnectedCatalog;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.syntax.ColumnMentions;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.types.logical.RowType;

/** The databases that a script creates with a connector, whose tables need no declaration. */
final class ConnectedDatabases implements ConnectedCatalog.Databases {
    private static final String CONNECTOR = "connector";
    private static final String TOPIC = ChangelogOptions.TOPIC.key();

    private record Database(Connector connector, DatabaseCatalog catalog, SqlStatement statement) {}

    private final Script script;
    private final SqlSession session;
    private final ScriptTables tables;
    private final SiblingScripts siblings;

    private final Map<String, Database> databases = new HashMap<>();

    /** The statements that give a table options, and no columns. */
    private final Map<ObjectPath, SqlStatement> presets = new HashMap<>();

    private final Map<ObjectPath, Optional<CatalogTable>> found = new LinkedHashMap<>();

    ConnectedDatabases(
            Script script, SqlSession session, ScriptTables tables, SiblingScripts siblings) {
        this.script = script;
        this.session = session;
        this.tables = tables;
        this.siblings = siblings;
    }

    /** Takes a {@code CREATE DATABASE} that Flink has executed. */
    void add(SqlStatement statement) {
        String name = statement.options().get(CONNECTOR);
        if (name == null) {
            return;
        }
        TokenCursor cursor = statement.cursor();
        cursor.accept("CREATE", "DATABASE");
        cursor.accept("IF", "NOT", "EXISTS");
        List<Token> path = cursor.path("the database's name");
        ObjectIdentifier any = session.qualify(Token.concat(path, path.subList(0, 1)));
        Connector connector = tables.ofDatabase(name, statement);
        if (!session.mayBeConnected(any)) {
            throw path.get(0)
                    .error(
                            "a database with a connector must be in the default catalog. Create it"
                                    + " ahead of USE CATALOG.");
        }
        DatabaseCatalog catalog = connector.catalog().orElseThrow();
        List<ConfigOption<?>> known =
                Stream.concat(connector.options().stream(), catalog.ownOptions().stream())
                        .filter(
                                option ->
                                        !Set.of("table-name", "table-pattern", "path")
                                                .contains(option.key()))
                        .toList();
        withoutColumns(any.getDatabaseName(), statement.options(), statement)
                .checkOptions(connector, known);
        session.learnDatabase(any.getDatabaseName());
        databases.putIfAbsent(any.getDatabaseName(), new Database(connector, catalog, statement));
    }

    /**
     * Takes a {@code CREATE TABLE name WITH (...)} of a connected table. False for any other
     * statement.
     */
    boolean addPreset(SqlStatement statement) {
        TokenCursor cursor = statement.cursor();
        if (databases.isEmpty() || !cursor.accept("CREATE", "TABLE")) {
            return false;
        }
        cursor.accept("IF", "NOT", "EXISTS");
        List<Token> path = cursor.path("the table's name");
        ObjectIdentifier id = session.qualify(path);
        if (!isConnected(id)
                || !cursor.accept("WITH")
                || cursor.bracketed().isEmpty()
                || !cursor.atEnd()) {
            return false;
        }
        demandUnread(id, path.get(0));
        presets.put(id.toObjectPath(), statement);
        return true;
    }

    /** A table has one meaning in a script. */
    void demandUnread(ObjectIdentifier id, Token place) {
        if (found.getOrDefault(id.toObjectPath(), Optional.empty()).isPresent()) {
            throw place.error(
                    "an earlier statement reads table '%s' as its database has it. Move this one ahead of that."
                            .formatted(SqlSession.shortName(id)));
        }
    }

    boolean isCaptured(ObjectIdentifier table) {
        return isConnected(table)
                && databaseOf(table.toObjectPath()).connector.name().equals("capture");
    }

    MirrorSource mirrorSource(String name) {
        Database database = requireNonNull(databases.get(name));
        return database.connector.mirrorSource(
                withoutColumns(name, database.statement.options(), database.statement));
    }

    MirrorSink mirrorSink(String name, String source) {
        Database database = requireNonNull(databases.get(name));
        Map<String, DeclaredTable> own = new TreeMap<>();
        presets.keySet().stream()
                .filter(table -> table.getDatabaseName().equals(name))
                .forEach(table -> own.put(table.getObjectName(), withoutColumns(table)));
        return database.connector.mirrorSink(
                withoutColumns(name, database.statement.options(), database.statement),
                source,
                own);
    }

    boolean isConnected(ObjectIdentifier table) {
        return session.mayBeConnected(table) && databases.containsKey(table.getDatabaseName());
    }

    /**
     * A statement that declares a table, followed by those that give it further options. Errors
     * point into them.
     */
    SqlStatement withDefaults(ObjectIdentifier table, List<Token> own) {
        SqlStatement preset = presets.get(table.toObjectPath());
        return new SqlStatement(
                !isConnected(table)
                        ? own
                        : Token.concat(
                                own,
                                preset == null ? List.of() : preset.tokens(),
                                databaseOf(table.toObjectPath()).statement.tokens()));
    }

    @Override
    public Map<String, String> optionsOf(ObjectPath table, Map<String, String> declared) {
        Database database = databases.get(table.getDatabaseName());
        if (database == null
                || !declared.getOrDefault(CONNECTOR, database.connector.name())
                        .equals(database.connector.name())) {
            return declared;
        }
        Map<String, String> own =
                new HashMap<>(presets.containsKey(table) ? presets.get(table).options() : Map.of());
        own.putAll(declared);
        Map<String, String> options =
                database.catalog.optionsOf(table.getObjectName(), database.statement.options());
        // Each of these says by itself where the table is.
        options.remove(
                own.containsKey("table-pattern")
                        ? "table-name"
                        : own.containsKey("path") ? TOPIC : "");
        options.putAll(own);
        options.put(DeclaredTable.CONNECTED, "true");
        return options;
    }

    /** A connected table with its options checked, before its columns are known. */
    DeclaredTable withoutColumns(
            ObjectIdentifier id, Map<String, String> options, List<Token> own) {
        DeclaredTable table =
                withoutColumns(
                        SqlSession.shortName(id),
                        optionsOf(id.toObjectPath(), options),
                        withDefaults(id, own));
        table.checkOptions(databaseOf(id.toObjectPath()).connector);
        return table;
    }

    private DeclaredTable withoutColumns(
            String name, Map<String, String> options, SqlStatement statement) {
        return new DeclaredTable(
                new TableShape(name, RowType.of(), List.of()),
                options,
                statement,
                session.job().settings(),
                ColumnUse.ALL);
    }

    private DeclaredTable withoutColumns(ObjectPath table) {
        return withoutColumns(session.qualify(table), Map.of(), List.of());
    }

    DatabaseCatalog catalogOf(ObjectIdentifier table) {
        return databaseOf(table.toObjectPath()).catalog;
    }

    private Database databaseOf(ObjectPath table) {
        return requireNonNull(databases.get(table.getDatabaseName()));
    }

    @Override
    public List<String> list(String name) {
        Database database = databases.get(name);
        return database == null
                ? List.of()
                : database.catalog.list(withoutColumns(new ObjectPath(name, "any")));
    }

    @Override
    public Optional<CatalogTable> find(ObjectPath path) {
        if (!databases.containsKey(path.getDatabaseName())) {
            return Optional.empty();
        } else if (!found.containsKey(path)) {
            DeclaredTable table = withoutColumns(path);
            found.put(
                    path,
                    describe(databaseOf(path).catalog, table)
                            .map(readable -> tableOf(path, table, readable)));
        }
        return requireNonNull(found.get(path));
    }

    /**
     * A script that is about to write a topic knows better than what an earlier run has published.
     */
    private Optional<DatabaseCatalog.Description> describe(
            DatabaseCatalog catalog, DeclaredTable table) {
        return Optional.ofNullable(table.options().get(TOPIC))
                .flatMap(topic -> TopicCatalog.among(siblings.tablesOf(topic, script), table))
                .or(() -> catalog.describe(table));
    }

    private CatalogTable tableOf(
            ObjectPath path, DeclaredTable table, DatabaseCatalog.Description readable) {
        ObjectIdentifier id = session.qualify(path);
        TableShape whole = readable.shape();
        ColumnMentions mentions =
                new ColumnMentions(script, path.getDatabaseName(), path.getObjectName());
        Set<String> needed = new HashSet<>(whole.keyNames());
        table.find(Connector.VERSION_COLUMN).ifPresent(needed::add);
        whole.rowType().getFields().stream()
                .filter(
                        column ->
                                mentions.hasFirstTimestamp()
                                        && TableShape.isTimestamp(column.getType()))
                .limit(1)
                .forEach(column -> needed.add(column.getName()));
        List<RowType.RowField> used =
                whole.rowType().getFields().stream()
                        .filter(
                                column ->
                                        needed.contains(column.getName())
                                                || mentions.has(column.getName()))
                        .toList();
        // A count of rows without a key reads no column, and yet a table must have one.
        List<RowType.RowField> columns =
                used.isEmpty() ? whole.rowType().getFields().subList(0, 1) : used;

        session.learn(id, whole.rowType().getFieldNames());
        session.learnMissing(readable.leftOut());
        tables.declareConnected(id, table.statement(), readable.nativeTypes());
        for (String reason : mentions.hasAll() ? readable.leftOut().values() : List.<String>of()) {
            session.job()
                    .warn(
                            table.statement().position(),
                            "table '%s': %s, so it is left out."
                                    .formatted(table.shape().name(), reason));
        }
        Map<String, String> options = new HashMap<>(table.options());
        options.put(
                DeclaredTable.READ_COLUMNS,
                mentions.hasAll()
                        ? "*"
                        : columns.stream().map(RowType.RowField::getName).collect(joining(", ")));
        return definitionOf(columns, whole.keyNames(), options);
    }

    /** As a {@code CREATE TABLE} with these columns would give it. */
    static CatalogTable definitionOf(
            List<RowType.RowField> columns, List<String> key, Map<String, String> options) {
        Schema.Builder schema = Schema.newBuilder();
        columns.forEach(
                column ->
                        schema.column(
                                column.getName(),
                                DataTypes.of(
                                        column.getType().copy(!key.contains(column.getName())))));
        return CatalogTable.newBuilder()
                .schema((key.isEmpty() ? schema : schema.primaryKey(key)).build())
                .options(options)
                .build();
    }

    @Override
    public Optional<ScriptException> explainMissing(String name, Position position) {
        return found.entrySet().stream()
                .filter(
                        lookup ->
                                lookup.getValue().isEmpty()
                                        && lookup.getKey().getObjectName().equals(name))
                .map(Map.Entry::getKey)
                .reduce((earlier, later) -> later)
                .map(path -> missing(path, position));
    }

    private ScriptException missing(ObjectPath path, Position position) {
        if (!databaseOf(path).connector.reads()) {
            return position.error(
                    "the tables of database '%s' can only be written. To read one, connect to it with 'capture' too."
                            .formatted(path.getDatabaseName()));
        }
        Map<String, String> options = withoutColumns(path).options();
        List<String> known = list(path.getDatabaseName());
        String near = Suggestion.amongMany(path.getObjectName(), known);
        if (options.containsKey(TOPIC) && (!options.containsKey("table-name") || known.isEmpty())) {
            return new UnpublishedTopicException(
                    position,
                    options.get(TOPIC),
                    ("Start the job that writes it, or name its script too. For another tool's"
                                    + " topic, declare the table with its columns. "
                                    + (near.startsWith("Did") ? near : ""))
                            .strip());
        }
        return position.error(
                "unknown table '%s' in database '%s'. %s"
                        .formatted(
                                path.getObjectName(),
                                path.getDatabaseName(),
                                known.isEmpty()
                                        ? "Its user sees no table there. Check 'url', 'schema' and"
                                                + " the grants."
                                        : near));
    }
}
