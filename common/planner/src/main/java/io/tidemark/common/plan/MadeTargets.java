package io.tidemark.common.plan;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.connector.DatabaseCatalog;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.error.Position;
import io.tidemark.common.error.Suggestion;
import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.TableInput;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.sql.CatalogEntry;
import io.tidemark.common.sql.Query;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.syntax.QueryWrite;
import io.tidemark.common.syntax.WriteTarget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Declares the tables of connected databases from the statements that write them. */
final class MadeTargets {
    /** Each costs two plans. */
    private static final int MOST_CANDIDATE_KEYS = 40;

    private final SqlSession session;
    private final ScriptTables tables;
    private final ConnectedDatabases databases;
    private final Set<ObjectIdentifier> made = new HashSet<>();

    MadeTargets(SqlSession session, ScriptTables tables, ConnectedDatabases databases) {
        this.session = session;
        this.tables = tables;
        this.databases = databases;
    }

    /**
     * Whether the target is in a connected database, and not yet declared. A second writer is
     * refused: the first one's key, types and order need not suit it.
     */
    boolean lacks(WriteTarget target) {
        ObjectIdentifier id = session.qualify(target.path());
        if (made.contains(id)) {
            throw target.place()
                    .error(
                            "table '%s' has its columns and key from an earlier statement, so this one's rows could be cut short or overwrite others. Declare it ahead of both, with a key that tells their rows apart: CREATE TABLE %1$s (..., PRIMARY KEY (...) NOT ENFORCED);"
                                    .formatted(SqlSession.shortName(id)));
        }
        return databases.isConnected(id) && session.findDeclared(id).isEmpty();
    }

    /** Declares the target of a stream. */
    void declare(WriteTarget target, StreamPlanner.Result result) {
        StreamPlanner.Sequence sequence = result.sequence();
        boolean leavesSequenceOut =
                sequence != null
                        && sequence.appended()
                        && target.columns().size() == result.visibleColumns() - 1;
        List<RowType.RowField> columns =
                result.rowType()
                        .getFields()
                        .subList(0, result.visibleColumns() - (leavesSequenceOut ? 1 : 0));
        declare(
                new QueryWrite(false, target, List.of(), Map.of(), List.of()),
                columns,
                () ->
                        StreamTarget.ownKey(result).stream()
                                .filter(column -> column < columns.size())
                                .toList(),
                () -> true);
    }

    /** Declares the target of a query, and gives the INSERT that writes it. */
    SqlText declare(QueryWrite write, Position start) {
        Query query = session.query(SqlText.of(write.query()));
        declare(
                write,
                query.rowType().getFields(),
                () -> keyOf(query, write.query()),
                () -> !onlyGrows(query));
        return write.target().withColumns(List.of()).insert(start).add(write.query());
    }

    private void declare(
            QueryWrite write,
            List<RowType.RowField> selected,
            Supplier<List<Integer>> ownKey,
            BooleanSupplier changes) {
        WriteTarget target = write.target();
        ObjectIdentifier id = session.qualify(target.path());
        databases.demandUnread(id, target.place());
        List<Token> own = Token.concat(target.path(), target.hints());
        Map<String, String> options = new HashMap<>(write.options());
        options.putAll(new SqlStatement(own).options());
        DeclaredTable table = databases.withoutColumns(id, options, own);
        Optional<DatabaseCatalog.Existing> foreign =
                databases.catalogOf(id).findTarget(table).filter(existing -> !existing.madeByUs());

        List<String> names = namesOf(write, selected, foreign, table);
        List<String> key =
                write.key().isEmpty()
                        ? keyOf(names, ownKey.get(), foreign)
                        : write.key().stream().map(column -> listed(column, names)).toList();
        if (key.isEmpty()
                && !tables.connectorOf(table).reads()
                && !table.options().containsKey("updates")
                && changes.getAsBoolean()) {
            throw target.place()
                    .error(
                            "the rows for table '%s' change, and no selected columns are known to tell them apart. Select the keys of the tables or all of the GROUP BY, or name the key: CREATE TABLE %1$s (PRIMARY KEY (id) NOT ENFORCED) AS SELECT ..."
                                    .formatted(table.shape().name()));
        }
        List<RowType.RowField> columns =
                IntStream.range(0, names.size())
                        .mapToObj(
                                i -> new RowType.RowField(names.get(i), selected.get(i).getType()))
                        .toList();
        CatalogEntry created =
                session.create(
                        id,
                        ConnectedDatabases.definitionOf(columns, key, options),
                        SqlText.of(own));
        made.add(id);
        session.learn(id, names);
        tables.declare(created, table.statement());
    }

    /**
     * Columns go into a table that we did not create by their names if it has them all, and else by
     * position.
     */
    private static List<String> namesOf(
            QueryWrite write,
            List<RowType.RowField> selected,
            Optional<DatabaseCatalog.Existing> foreign,
            DeclaredTable table) {
        List<String> names = selected.stream().map(RowType.RowField::getName).toList();
        List<String> given = write.target().columns().stream().map(Token::value).toList();
        if (given.isEmpty()
                && !write.creates()
                && foreign.isPresent()
                && !names.stream()
                        .allMatch(
                                name ->
                                        Sql.findColumn(name, foreign.get().columns())
                                                .isPresent())) {
            given = foreign.get().columns().stream().limit(names.size()).toList();
            for (int i = 0; i < given.size(); i++) {
                String meant =
                        Sql.findColumn(names.get(i), foreign.get().columns()).orElse(given.get(i));
                if (!meant.equals(given.get(i))) {
                    throw write.target()
                            .place()
                            .error(
                                    "table '%s' has the columns %s, so '%s' would go into '%s'. List the columns after its name, or name each with AS."
                                            .formatted(
                                                    table.shape().name(),
                                                    String.join(", ", foreign.get().columns()),
                                                    names.get(i),
                                                    given.get(i)));
                }
            }
        }
        if (!given.isEmpty() && given.size() != names.size()) {
            throw write.target()
                    .place()
                    .error(
                            "table '%s' takes %s columns (%s), but gets %s (%s). Make the two lists match."
                                    .formatted(
                                            table.shape().name(),
                                            given.size(),
                                            String.join(", ", given),
                                            names.size(),
                                            String.join(", ", names)));
        }
        return given.isEmpty() ? names : given;
    }

    private static String listed(Token column, List<String> names) {
        if (!names.contains(column.value())) {
            throw column.error(
                    "unknown column " + column + ". " + Suggestion.forName(column.value(), names));
        }
        return column.value();
    }

    /** The query's own, unless the table exists with other keys only. */
    private static List<String> keyOf(
            List<String> names, List<Integer> own, Optional<DatabaseCatalog.Existing> foreign) {
        List<String> key = own.stream().map(names::get).toList();
        List<List<String>> existing = new ArrayList<>();
        for (Set<String> unique : foreign.map(DatabaseCatalog.Existing::keys).orElse(List.of())) {
            List<String> columns =
                    names.stream()
                            .filter(name -> Sql.findColumn(name, List.copyOf(unique)).isPresent())
                            .toList();
            if (!unique.isEmpty() && columns.size() == unique.size()) {
                existing.add(columns);
            }
        }
        return existing.isEmpty()
                        || existing.stream()
                                .anyMatch(other -> Set.copyOf(other).equals(Set.copyOf(key)))
                ? key
                : existing.get(0);
    }

    private List<Integer> keyOf(Query query, List<Token> text) {
        List<Integer> ofInput =
                query.rowWise()
                        .map(
                                rows ->
                                        rows.input().shape().keyNames().stream()
                                                .map(query::positionOf)
                                                .toList())
                        .orElse(List.of());
        if (!ofInput.isEmpty() && !ofInput.contains(-1) && query.isUniqueBy(ofInput)) {
            return ofInput;
        } else if (onlyGrows(query)) {
            return List.of();
        }
        List<Integer> key = query.findKey();
        // Behind a join the planner trusts no key with the order of its changes, but it still knows
        // which are unique.
        return !key.isEmpty()
                ? key
                : candidateKeys(query)
                        .filter(columns -> isDistinct(query, text, columns))
                        .findFirst()
                        .orElse(List.of());
    }

    /** Up to three columns that have the type of an input's key column, the fewest first. */
    private static Stream<List<Integer>> candidateKeys(Query query) {
        Set<LogicalType> keyTypes =
                query.inputs().stream()
                        .filter(ChangeInput.class::isInstance)
                        .map(input -> ((ChangeInput) input).shape())
                        .flatMap(
                                shape ->
                                        shape.key().stream()
                                                .map(
                                                        column ->
                                                                shape.rowType()
                                                                        .getTypeAt(column)
                                                                        .copy(true)))
                        .collect(toSet());
        List<Integer> columns =
                IntStream.range(0, query.rowType().getFieldCount())
                        .filter(i -> keyTypes.contains(query.rowType().getTypeAt(i)))
                        .boxed()
                        .toList();
        return IntStream.rangeClosed(1, 3)
                .boxed()
                .flatMap(size -> subsetsOf(columns, size))
                .limit(MOST_CANDIDATE_KEYS);
    }

    private static Stream<List<Integer>> subsetsOf(List<Integer> columns, int size) {
        return size == 0
                ? Stream.of(List.of())
                : IntStream.range(0, columns.size())
                        .boxed()
                        .flatMap(
                                first ->
                                        subsetsOf(
                                                        columns.subList(first + 1, columns.size()),
                                                        size - 1)
                                                .map(
                                                        rest ->
                                                                Stream.concat(
                                                                                Stream.of(
                                                                                        columns.get(
                                                                                                first)),
                                                                                rest.stream())
                                                                        .toList()));
    }

    private boolean isDistinct(Query query, List<Token> text, List<Integer> columns) {
        String list =
                columns.stream()
                        .map(column -> Token.quote(query.rowType().getFieldNames().get(column)))
                        .collect(joining(", "));
        // The planner drops a DISTINCT from rows that are distinct anyway.
        UnaryOperator<String> plan =
                select ->
                        session.query(
                                        new SqlText(text.get(0).position())
                                                .add(select + list + " FROM (")
                                                .add(text)
                                                .add(")"))
                                .outline();
        return plan.apply("SELECT DISTINCT ").equals(plan.apply("SELECT "));
    }

    private static boolean onlyGrows(Query query) {
        return query.insertOnly()
                || (query.inputs().stream().allMatch(TableInput::insertOnly)
                        && query.isStateless());
    }
}
