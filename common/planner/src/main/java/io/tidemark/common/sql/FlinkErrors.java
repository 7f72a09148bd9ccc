package io.tidemark.common.sql;

import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.Position;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.error.Suggestion;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.syntax.ForeignFunctions;
import io.tidemark.common.syntax.KeywordColumns;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.api.SqlParserEOFException;
import org.apache.flink.table.api.SqlParserException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Rewords what Flink's parser and planner throw as one line: the place, the cause, the remedy. */
final class FlinkErrors {
    private static final Logger LOG = LoggerFactory.getLogger(FlinkErrors.class);
    private static final Pattern PLACE =
            Pattern.compile("(?i)(?:from|at) line (\\d+), column (\\d+)");
    private static final Pattern UNKNOWN_COLUMN =
            Pattern.compile("Column '(.*?)' not found|Unknown (?:target )?column '(.*?)'");
    private static final Pattern UNKNOWN_TABLE =
            Pattern.compile(
                    "Object '(.*?)' not found|(?:Cannot find|Source) table '.*`(.*?)`'(?! of the"
                            + " LIKE clause can)");
    private static final Pattern UNKNOWN_FUNCTION =
            Pattern.compile("No match found for function signature (.*?)\\(");
    private static final Pattern UNKNOWN_NAME = Pattern.compile("Unknown identifier '(.*?)'");
    private static final Pattern LIKE_VIEW =
            Pattern.compile("`([^`]*)`' of the LIKE clause can not be a VIEW()");
    private static final List<String> VERBS =
            List.of("CREATE", "INSERT", "SELECT", "SET", "USE", "ALTER", "DROP");

    private static final Set<String> AGGREGATES =
            new TreeSet<>(
                    List.of(
                            "count",
                            "sum",
                            "avg",
                            "min",
                            "max",
                            "first",
                            "last",
                            "last_row",
                            "delta",
                            "increase",
                            "date_trunc",
                            "time_bucket"));

    private final ConnectedCatalog catalog;
    private final Map<String, String> missingColumns = new HashMap<>();
    private final Set<String> tables = new TreeSet<>();
    private final Set<String> columns = new TreeSet<>();

    FlinkErrors(ConnectedCatalog catalog) {
        this.catalog = catalog;
    }

    void learnMissing(Map<String, String> reasons) {
        missingColumns.putAll(reasons);
    }

    String unknownColumn(String column) {
        return missingColumns.containsKey(column)
                ? missingColumns.get(column) + ". Leave it out."
                : "unknown column '%s'. %s"
                        .formatted(
                                column,
                                columns.contains(column)
                                        ? "Another table has it. Check the table's name."
                                        : Suggestion.amongMany(column, columns))
                        .strip();
    }

    void learn(String table, List<String> columnNames) {
        tables.add(table.substring(table.lastIndexOf('.') + 1));
        columns.addAll(columnNames);
    }

    RuntimeException place(Throwable failure, SqlText text) {
        Optional<RuntimeException> ours =
                Causes.find(failure, ScriptException.class)
                        .<RuntimeException>map(mistake -> mistake)
                        .or(() -> Causes.find(failure, NonRecoverableException.class));
        if (ours.isPresent()) {
            return ours.get();
        }
        // The class alone: Flink's messages quote the SQL, with its secrets.
        LOG.info(
                "Flink refused the statement at {} with {}",
                text.start(),
                failure.getClass().getName());
        if (Causes.find(failure, StackOverflowError.class).isPresent()) {
            return text.start().error("this statement is nested too deeply. Split it into views.");
        }
        Optional<Token> token =
                Causes.chain(failure).stream()
                        .map(link -> PLACE.matcher(String.valueOf(link.getMessage())))
                        .filter(Matcher::find)
                        .findFirst()
                        .flatMap(
                                place ->
                                        text.tokenAt(
                                                Integer.parseInt(place.group(1)),
                                                Integer.parseInt(place.group(2))));
        String cause = Causes.describe(failure);
        if (failure instanceof SqlParserException || failure instanceof SqlParserEOFException) {
            return syntaxError(failure, token.or(() -> text.tokenAt(1, 1)), cause, text);
        }
        Position position = token.map(Token::position).orElse(text.start());
        return Optional.ofNullable(named(UNKNOWN_TABLE, cause))
                .flatMap(table -> catalog.databases().explainMissing(table, position))
                .orElseGet(() -> position.error(reword(cause)));
    }

    private static ScriptException syntaxError(
            Throwable failure, Optional<Token> place, String cause, SqlText text) {
        if (place.isEmpty()) {
            return text.start().error(cause);
        }
        Token token = place.get();
        if (failure instanceof SqlParserEOFException) {
            return token.error("the statement ends too early, after " + token + ". Complete it.");
        }
        if (token.position().equals(text.start())) {
            return token.error(
                    "no statement starts with "
                            + token
                            + ". "
                            + Suggestion.forName(token.value(), VERBS));
        }
        Optional<Token> keyword = KeywordColumns.at(token, text.tokens());
        if (keyword.isPresent()) {
            return keyword.get()
                    .error(
                            "%s is a keyword of Flink SQL. To use it as a column's name, put it in back-quotes: `%s`."
                                    .formatted(keyword.get(), keyword.get().value()));
        }
        List<String> expected =
                Pattern.compile("\"([^\"]+)\" \\.\\.\\.")
                        .matcher(cause)
                        .results()
                        .map(match -> match.group(1))
                        .distinct()
                        .toList();
        String remedy =
                Suggestion.closest(token.value(), expected)
                        .filter(word -> !token.is(word) && token.kind() == Token.Kind.WORD)
                        .map(word -> "Did you mean " + word + "?")
                        .orElse(
                                "Check the spelling, the commas and the ';' before it. A"
                                        + " name that is a keyword needs back-quotes.");
        return token.error("syntax error at " + token + ". " + remedy);
    }

    private String reword(String cause) {
        String column = named(UNKNOWN_COLUMN, cause);
        String table = named(UNKNOWN_TABLE, cause);
        String function = named(UNKNOWN_FUNCTION, cause);
        String name = named(UNKNOWN_NAME, cause);
        if (column != null) {
            return unknownColumn(column);
        } else if (table != null) {
            return "unknown table '%s'. %s"
                    .formatted(table, nearest(table, tables, "Declare it before this statement."));
        } else if (function != null) {
            return ForeignFunctions.adviceOn(function)
                    .orElseGet(
                            () ->
                                    "unknown function '%s', or wrong arguments for it. %s"
                                            .formatted(
                                                    function,
                                                    nearest(
                                                            function,
                                                            AGGREGATES,
                                                            "Check its name, or declare it with"
                                                                    + " CREATE FUNCTION.")));
        } else if (named(LIKE_VIEW, cause) != null) {
            return "LIKE needs a declared table, and '%s' is a view here, or the result of a stream that writes it. Move this statement ahead of that stream."
                    .formatted(named(LIKE_VIEW, cause));
        } else if (name != null) {
            return "unknown column or type '" + name + "'. Check its spelling.";
        }
        if (Pattern.compile("Expression '(_w\\w+|\\$\\w+)' is not being grouped")
                .matcher(cause)
                .find()) {
            return "the select list has an aggregate that Tidemark's windows do not know. Use one"
                    + " of those in docs/streams.md, or group by time_bucket(...), where any of"
                    + " Flink's works.";
        } else if (cause.contains("requires the timecol is a time attribute")) {
            return "this window function would run as Flink's, which needs a WATERMARK FOR. Group"
                    + " by window_start and window_end of TUMBLE, HOP or SESSION in the same"
                    + " query, or use time_bucket(...). For CUMULATE, join such a result with"
                    + " itself.";
        } else if (cause.endsWith("is ambiguous")) {
            return cause.replaceFirst("(?s).*Column", "column")
                    + ", since several of these tables have it. Put its table's alias before it.";
        }
        String unplaced =
                cause.replaceFirst("(?i)^(SQL validation failed\\. )?(from|at) line \\d.*?: ", "");
        return FlinkEventTimeOperator.adviceOn(cause).orElse(StringUtils.abbreviate(unplaced, 500));
    }

    private static String nearest(String name, Set<String> known, String otherwise) {
        return Suggestion.closest(name, known)
                .filter(meant -> !meant.equals(name))
                .map(meant -> "Did you mean '" + meant + "'?")
                .orElse(otherwise);
    }

    private static @Nullable String named(Pattern pattern, String cause) {
        Matcher matcher = pattern.matcher(cause);
        return matcher.find() ? matcher.group(matcher.group(1) != null ? 1 : 2) : null;
    }
}
