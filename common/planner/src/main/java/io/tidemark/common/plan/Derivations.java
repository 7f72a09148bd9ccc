package io.tidemark.common.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.sql.CatalogEntry;
import io.tidemark.common.syntax.StreamStatement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedCatalogTable;

/**
 * The text of a script's views and computed columns. A stream's state depends on those it reads, so
 * that text goes into its state signature.
 */
final class Derivations {
    private record View(SqlStatement statement, List<String> columns) {}

    private final Map<String, View> views = new HashMap<>();

    /** For each table, its computed columns and their expressions. */
    private final Map<String, Map<String, String>> computed = new HashMap<>();

    void declare(CatalogEntry table, SqlStatement statement) {
        String name = table.id().getObjectName();
        if (!(table.definition() instanceof ResolvedCatalogTable)) {
            views.put(name, new View(statement, table.schema().getColumnNames()));
            return;
        }
        for (Column column : table.schema().getColumns()) {
            if (column instanceof Column.ComputedColumn derived) {
                computed.computeIfAbsent(name, unused -> new TreeMap<>())
                        .put(column.getName(), derived.getExpression().asSerializableString());
            }
        }
    }

    /** The text of a view and of the views that it names, without layout; empty for a table. */
    String viewText(String name) {
        return spelling(viewTokens(name).toList());
    }

    /** Without layout, and without hints, which may hold secrets. */
    static String spelling(List<Token> tokens) {
        StringJoiner text = new StringJoiner(" ");
        for (TokenCursor cursor = new TokenCursor(tokens); !cursor.atEnd(); ) {
            if (cursor.hints().isEmpty()) {
                text.add(cursor.next().sql());
            }
        }
        return text.toString();
    }

    /** The same for every view that some tokens name. */
    String viewText(List<Token> tokens) {
        return namesIn(tokens)
                .map(this::viewText)
                .filter(text -> !text.isEmpty())
                .distinct()
                .collect(joining(" "));
    }

    private static Stream<String> namesIn(List<Token> tokens) {
        return tokens.stream().filter(Token::isIdentifier).map(Token::value);
    }

    /**
     * The computed columns that a stream's FROM, its views, its expressions or its event time
     * mention.
     */
    String computedText(StreamStatement stream, String eventTime) {
        Set<String> words = new HashSet<>(Set.of(eventTime));
        stream.expressions()
                .forEach(
                        tokens -> {
                            namesIn(tokens).forEach(words::add);
                            // It may be a star.
                            words.add(tokens.get(tokens.size() - 1).value());
                        });
        Set<String> named = new TreeSet<>(words);
        namesIn(stream.from().isJoin() ? stream.from().tokens() : stream.from().first().lastName())
                .forEach(
                        name -> {
                            named.add(name);
                            namesIn(viewTokens(name).toList()).forEach(named::add);
                        });
        return named.stream()
                .flatMap(table -> computed.getOrDefault(table, Map.of()).entrySet().stream())
                .filter(column -> named.contains(column.getKey()) || words.contains("*"))
                .map(column -> column.getKey() + " AS " + column.getValue())
                .collect(joining(", "));
    }

    private Stream<Token> viewTokens(String name) {
        Set<String> reached = new TreeSet<>();
        reach(name, reached);
        return reached.stream().map(views::get).flatMap(view -> view.statement().tokens().stream());
    }

    private void reach(String name, Set<String> reached) {
        View view = views.get(name);
        if (view != null && reached.add(name)) {
            view.statement().tokens().stream()
                    .filter(Token::isIdentifier)
                    .forEach(token -> reach(token.value(), reached));
        }
    }

    boolean isFiltered(String name) {
        return viewTokens(name).anyMatch(token -> token.is("WHERE"));
    }

    /** Adds a view that only projects and filters as a subquery, with every WHERE left out. */
    SqlText addUnfiltered(String name, SqlText text) {
        return addUnfiltered(name, text, new HashSet<>());
    }

    private SqlText addUnfiltered(String name, SqlText text, Set<String> entered) {
        View view = requireNonNull(views.get(name));
        entered.add(name);
        TokenCursor cursor = view.statement().cursor();
        cursor.until(at -> at.sees("AS"));
        cursor.next();
        text.add(" (SELECT * FROM (");
        while (!cursor.atEnd()) {
            if (cursor.accept("WHERE")) {
                cursor.until(at -> at.sees(")"));
                continue;
            }
            Token token = cursor.next();
            text.add(List.of(token));
            if (token.is("FROM") && !cursor.atEnd() && cursor.peek().isIdentifier()) {
                addIfView(cursor, text, entered);
            }
        }
        return text.add(
                view.columns().stream()
                        .map(Token::quote)
                        .collect(joining(", ", ") AS `$view` (", ")) ")));
    }

    private void addIfView(TokenCursor cursor, SqlText text, Set<String> entered) {
        List<Token> path = cursor.copy().path("a name");
        Token name = path.get(path.size() - 1);
        if (views.containsKey(name.value()) && !entered.contains(name.value())) {
            cursor.path("a name");
            addUnfiltered(name.value(), text, entered);
            boolean hasAlias =
                    !cursor.atEnd() && cursor.peek().isIdentifier() && !cursor.sees("WHERE");
            text.add(hasAlias ? "" : "AS " + name.sql() + " ");
        }
    }
}
