package io.tidemark.common.plan;

import io.tidemark.common.error.ScriptException;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.syntax.FromClause;
import io.tidemark.common.syntax.GroupedQuery;
import io.tidemark.common.syntax.SortKey;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * A GROUP BY of {@code date_trunc} or {@code time_bucket} that no stream can run, written so that
 * Flink's operator gives what a stream would. Flink takes no positions or aliases for keys, and its
 * sums and averages of integers keep their type.
 */
final class FlinkGroupBy {
    private static final List<String> FRACTIONAL =
            List.of(
                    "AVG",
                    "STDDEV",
                    "STDDEV_POP",
                    "STDDEV_SAMP",
                    "VARIANCE",
                    "VAR_POP",
                    "VAR_SAMP");

    private final GroupedQuery query;
    private final SqlSession session;

    FlinkGroupBy(GroupedQuery query, SqlSession session) {
        this.query = query;
        this.session = session;
    }

    static LogicalType typeOf(List<Token> expression, FromClause from, SqlSession session) {
        return session.query(
                        new SqlText(expression.get(0).position())
                                .add("SELECT ")
                                .add(expression)
                                .add(" FROM ")
                                .add(from.tokens()))
                .rowType()
                .getTypeAt(0);
    }

    List<Token> tokens() {
        List<List<Token>> items =
                query.namedItems().stream()
                        .map(
                                item ->
                                        Token.concat(
                                                widened(item.expression()),
                                                words("AS"),
                                                List.of(item.name())))
                        .toList();
        List<Token> tokens = new ArrayList<>();
        addClause(query.distinct() ? "SELECT DISTINCT" : "SELECT", Token.list(items), tokens);
        addClause("FROM", query.from().tokens(), tokens);
        addClause("WHERE", query.where(), tokens);
        addClause("GROUP BY", Token.list(query.keys()), tokens);
        addClause("HAVING", widened(query.having()), tokens);
        tokens.addAll(
                SortKey.clauseOf(
                        query.order().stream()
                                .map(key -> key.by(widened(key.expression())))
                                .toList()));
        return tokens;
    }

    private List<Token> widened(List<Token> expression) {
        List<Token> tokens = new ArrayList<>();
        for (TokenCursor cursor = new TokenCursor(expression); !cursor.atEnd(); ) {
            if (cursor.sees("(", "SELECT") || cursor.sees("(", "WITH")) {
                tokens.addAll(cursor.bracketed());
                continue;
            }
            Token name = cursor.next();
            tokens.add(name);
            if (cursor.sees("(") && (name.is("FIRST_VALUE") || name.is("LAST_VALUE"))) {
                throw name.error(
                        "this query runs on Flink's own GROUP BY, where %s would go by the order of arrival. Put it in a query of its own, with one date_trunc or time_bucket over Tidemark's tables."
                                .formatted(name.upperCase()));
            }
            if (cursor.sees("(") && (name.is("SUM") || FRACTIONAL.stream().anyMatch(name::is))) {
                List<Token> brackets = cursor.bracketed();
                int start = brackets.get(1).is("DISTINCT") || brackets.get(1).is("ALL") ? 2 : 1;
                List<Token> argument = brackets.subList(start, brackets.size() - 1);
                tokens.addAll(
                        !isInteger(argument)
                                ? brackets
                                : Token.concat(
                                        brackets.subList(0, start),
                                        words("CAST("),
                                        argument,
                                        words(name.is("SUM") ? "AS BIGINT))" : "AS DOUBLE))")));
            }
        }
        return tokens;
    }

    private boolean isInteger(List<Token> argument) {
        try {
            return !argument.isEmpty()
                    && typeOf(argument, query.from(), session)
                            .is(LogicalTypeFamily.INTEGER_NUMERIC);
        } catch (ScriptException e) {
            return false;
        }
    }

    private void addClause(String keyword, List<Token> clause, List<Token> tokens) {
        if (!clause.isEmpty()) {
            tokens.addAll(Token.concat(words(keyword), clause));
        }
    }

    private List<Token> words(String sql) {
        return query.select().generating(sql);
    }
}
