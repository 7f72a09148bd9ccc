package io.tidemark.common.plan;

import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.connector.Metadata;
import io.tidemark.common.error.Suggestion;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * The {@code METADATA} columns of our connectors. Flink refuses such a column in a primary key,
 * where shards need it. So the statement is rewritten: the column becomes a plain one, and a table
 * option says what it holds.
 */
final class MetadataColumns {
    private final TokenCursor cursor;
    private final List<Token> kept = new ArrayList<>();

    /** The token that holds each column's metadata key. */
    private final Map<String, Token> keys = new LinkedHashMap<>();

    private MetadataColumns(SqlStatement statement) {
        cursor = statement.cursor();
    }

    /**
     * The statement as Flink is to read it.
     *
     * @param isOurs whether a connector's name is one of ours
     * @param connectorOf the connector of the table after {@code LIKE}
     */
    static SqlText rewrite(
            SqlStatement statement,
            Predicate<String> isOurs,
            Function<List<Token>, Optional<String>> connectorOf) {
        boolean createsTable =
                statement.startsWith("CREATE", "TABLE")
                        || statement.startsWith("CREATE", "TEMPORARY", "TABLE");
        if (createsTable && statement.tokens().stream().anyMatch(token -> token.is("METADATA"))) {
            MetadataColumns columns = new MetadataColumns(statement);
            columns.readUpToOptions();
            if (!columns.keys.isEmpty()
                    && columns.connector(statement, connectorOf).filter(isOurs).isPresent()) {
                return columns.withOptions();
            }
        }
        return SqlText.of(statement.tokens());
    }

    private void readUpToOptions() {
        kept.addAll(
                cursor.until(
                        at -> at.sees("(") || at.sees("WITH") || at.sees("AS") || at.sees("LIKE")));
        if (cursor.sees("(")) {
            do {
                kept.add(cursor.next());
                readColumn();
            } while (cursor.sees(","));
            if (cursor.sees(")")) {
                kept.add(cursor.next());
            }
            kept.addAll(cursor.until(at -> at.sees("WITH") || at.sees("AS") || at.sees("LIKE")));
        }
    }

    private void readColumn() {
        if (cursor.atEnd() || cursor.sees(")")) {
            return;
        }
        Token name = cursor.next();
        kept.add(name);
        boolean hasType = !cursor.sees("AS") && !cursor.sees("FOR");
        for (int depth = 0;
                !cursor.atEnd() && (depth > 0 || !(cursor.sees(",") || cursor.sees(")"))); ) {
            if (hasType && depth == 0 && cursor.accept("METADATA")) {
                keys.put(
                        name.value(),
                        cursor.accept("FROM")
                                ? cursor.expect(Token.Kind.STRING, "a metadata key in quotes")
                                : name);
                cursor.accept("VIRTUAL");
                continue;
            }
            Token token = cursor.next();
            kept.add(token);
            if (token.kind() == Token.Kind.SIGN) {
                depth +=
                        count(token, hasType ? "([<" : "([") - count(token, hasType ? ")]>" : ")]");
            }
        }
    }

    private static int count(Token sign, String brackets) {
        return (int) sign.value().chars().filter(c -> brackets.indexOf(c) >= 0).count();
    }

    private Optional<String> connector(
            SqlStatement statement, Function<List<Token>, Optional<String>> connectorOf) {
        TokenCursor ahead = cursor.copy();
        ahead.until(at -> at.sees("LIKE") || at.sees("AS"));
        return statement.assignments().stream()
                .filter(option -> option.key().value().equals("connector"))
                .map(option -> option.value().value())
                .findFirst()
                .or(
                        () ->
                                ahead.accept("LIKE")
                                        ? connectorOf.apply(ahead.path("a table"))
                                        : Optional.empty());
    }

    private SqlText withOptions() {
        StringJoiner options = new StringJoiner(", ");
        keys.forEach(
                (column, key) ->
                        options.add(
                                "'%s' = '%s'"
                                        .formatted(
                                                (DeclaredTable.METADATA + column)
                                                        .replace("'", "''"),
                                                kindOf(key).name())));
        boolean hasOptions = cursor.accept("WITH", "(");
        return SqlText.of(kept)
                .add(" WITH (" + options + (!hasOptions ? ") " : cursor.sees(")") ? "" : ", "))
                .add(cursor.rest());
    }

    private static Metadata kindOf(Token key) {
        List<String> known = Stream.of(Metadata.values()).map(Metadata::key).toList();
        String error =
                "unknown metadata key '%s'. %s"
                        .formatted(key.value(), Suggestion.forName(key.value(), known));
        return Metadata.forKey(key.value()).orElseThrow(() -> key.error(error));
    }

    /** Refuses a column that could not hold its metadata, and a key that could not name a row. */
    static void check(DeclaredTable table) {
        new TreeMap<>(table.metadata()).forEach((column, kind) -> check(table, column, kind));
        if (table.shape().hasKey() && !table.dataShape().hasKey()) {
            throw table.columnError(
                    table.shape().keyNames().get(0),
                    "names a shard and not a row. Add the table's own key to the PRIMARY KEY.");
        }
    }

    private static void check(DeclaredTable table, String column, Metadata kind) {
        int index = table.shape().rowType().getFieldIndex(column);
        if (index < 0) {
            throw table.columnError(
                    column,
                    "is METADATA, and ALTER TABLE cannot drop or rename it. Edit the CREATE"
                            + " TABLE.");
        }
        LogicalType type = table.shape().rowType().getTypeAt(index);
        String holds = "holds '" + kind.key() + "', ";
        if (!type.is(
                kind.isTime()
                        ? LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE
                        : LogicalTypeRoot.VARCHAR)) {
            throw table.columnError(
                    column,
                    holds
                            + "but is "
                            + type.copy(true).asSummaryString()
                            + ". Declare it as "
                            + (kind.isTime() ? "TIMESTAMP_LTZ(3)." : "STRING."));
        }
        if (!kind.namesShard() && table.shape().key().contains(index)) {
            throw table.columnError(
                    column,
                    holds
                            + "which differs between the changes of one row. Take it out of the"
                            + " PRIMARY KEY.");
        }
        if (kind == Metadata.COMMIT_TIME && !type.isNullable()) {
            throw table.columnError(column, holds + "which is not always known. Remove NOT NULL.");
        }
    }
}
