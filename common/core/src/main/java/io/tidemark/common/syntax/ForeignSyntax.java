package io.tidemark.common.syntax;

import io.tidemark.common.error.ScriptException;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes what TDengine or PostgreSQL would take, in a statement that has failed here. A parser
 * stops somewhere near such a form, and says nothing of it.
 */
public final class ForeignSyntax {
    private static final List<String> TRIGGER_FIRST =
            List.of(
                    "INTERVAL",
                    "SLIDING",
                    "SESSION",
                    "STATE_WINDOW",
                    "EVENT_WINDOW",
                    "COUNT_WINDOW",
                    "PERIOD",
                    "FROM",
                    "STREAM_OPTIONS");

    private static final Map<String, String> OPENINGS =
            Map.of(
                    "CREATE STABLE",
                            "CREATE STABLE is TDengine's. Write CREATE TABLE, with the tags as"
                                + " columns and PRIMARY KEY (tag, ts) NOT ENFORCED. That key less"
                                + " its time is then the tbname.",
                    "CREATE MATERIALIZED",
                            "there are no materialized views here. Write CREATE TABLE dw.name AS"
                                + " SELECT ..., where dw is a database with 'connector' = 'merge'."
                                + " The job keeps that table up to date.",
                    "CREATE TSMA",
                            "CREATE TSMA is TDengine's. Write a CREATE STREAM with the same"
                                    + " INTERVAL.",
                    "DROP STREAM",
                            "a script is one job, so there is no DROP STREAM. Remove the stream"
                                    + " from the script, and start the job again.",
                    "PAUSE STREAM",
                            "a script is one job, so there is no PAUSE STREAM. Stop the job, which"
                                    + " takes a savepoint.",
                    "RESUME STREAM",
                            "a script is one job, so there is no RESUME STREAM. Start the job from"
                                    + " its savepoint.",
                    "SHOW STREAMS", "there is no SHOW STREAMS. Use 'tidemark status'.");

    private static final Map<String, String> CALLS =
            Map.of(
                    "NOTIFY",
                            "NOTIFY is TDengine's. Publish the stream's result with CREATE TOPIC,"
                                    + " and read it with 'tidemark subscribe' or from 'tidemark"
                                    + " serve'.",
                    "TRUE_FOR",
                            "TRUE_FOR is TDengine's. Filter the windows by their length in"
                                    + " milliseconds, as in HAVING _wduration >= 5000.",
                    "ANOMALY_WINDOW",
                            "ANOMALY_WINDOW is TDengine's. Say what is unusual with EVENT_WINDOW"
                                    + " START WITH ... END WITH ....");

    private ForeignSyntax() {}

    /** The error for the first such form. */
    public static Optional<ScriptException> in(SqlStatement statement) {
        for (Map.Entry<String, String> opening : OPENINGS.entrySet()) {
            if (statement.startsWith(opening.getKey().split(" "))) {
                return Optional.of(statement.position().error(opening.getValue()));
            }
        }
        TokenCursor cursor = statement.cursor();
        if (cursor.accept("CREATE", "STREAM") && hasTriggerFirst(cursor)) {
            return Optional.of(
                    cursor.error(
                            "this is the grammar of TDengine 3.3.7. Put the window last: CREATE"
                                + " STREAM name INTO target AS SELECT _wstart, avg(voltage) FROM"
                                + " meters PARTITION BY tbname INTERVAL(10m), with _wstart for"
                                + " _twstart and the table for %%trows."));
        }
        for (cursor = statement.cursor(); !cursor.atEnd(); cursor.next()) {
            String advice = adviceAt(cursor);
            if (advice == null
                    && statement.startsWith("CREATE", "STREAM")
                    && cursor.sees(cursor.peek().value(), "(")) {
                advice = ForeignFunctions.insteadOf(cursor.peek().value()).orElse(null);
            }
            if (advice != null) {
                return Optional.of(cursor.error(advice));
            }
        }
        return Optional.empty();
    }

    private static boolean hasTriggerFirst(TokenCursor cursor) {
        cursor.accept("IF", "NOT", "EXISTS");
        while (!cursor.atEnd() && cursor.next().isIdentifier() && cursor.sees(".")) {
            cursor.next();
        }
        return TRIGGER_FIRST.stream().anyMatch(cursor::sees);
    }

    private static @Nullable String adviceAt(TokenCursor at) {
        if (at.sees("\"")) {
            return "double quotes mean nothing here. Put text in single quotes, as in 'Beijing',"
                    + " and a name in back-quotes.";
        } else if (at.sees(":", ":")) {
            return "there is no :: here. Write CAST(x AS type).";
        } else if (at.sees("-", ">")) {
            return "there is no -> here. A JSON column is a text, so write JSON_VALUE(x,"
                    + " '$.field').";
        } else if (at.sees("CONTINUOUS_WINDOW_CLOSE")) {
            return "CONTINUOUS_WINDOW_CLOSE is TDengine's. Write WINDOW_CLOSE, which corrects its"
                    + " windows at once.";
        } else if (at.sees("ASYNC") && at.previous().kind() == Token.Kind.NUMBER) {
            return "ASYNC is TDengine's. Remove it: the rows that exist are read while changes go"
                    + " on.";
        } else if (seesTimeAgo(at.copy())) {
            return "a time before now moves, so a row that it let in could not be taken back."
                    + " Compare with a fixed time, as in ts > TIMESTAMP '2025-01-01 00:00:00'."
                    + " To leave out the rows that exist, write FILL_HISTORY 0.";
        } else if ((at.sees("+") || at.sees("-")) && seesDuration(at.copy())) {
            return "an expression takes a time as an interval. Write, say, ts - INTERVAL '1' DAY.";
        }
        return at.sees(at.peek().value(), "(") ? CALLS.get(at.peek().upperCase()) : null;
    }

    private static boolean seesTimeAgo(TokenCursor at) {
        if (!at.accept("NOW") && !at.accept("TODAY")) {
            return false;
        }
        at.accept("(", ")");
        return (at.sees("-") || at.sees("+")) && seesDuration(at);
    }

    /** A sign, and a time such as {@code 1d}. */
    private static boolean seesDuration(TokenCursor at) {
        boolean followsOperand =
                at.previous().is(")")
                        || (at.previous().isIdentifier()
                                && Stream.of("WATERMARK", "MAX_DELAY", "DELETE_MARK", "AFTER")
                                        .noneMatch(at.previous()::is));
        at.next();
        return followsOperand
                && !at.atEnd()
                && at.next().kind() == Token.Kind.NUMBER
                && !at.atEnd()
                && !at.peek().spaced()
                && at.peek().sql().matches("(?i)[asmhdwny]");
    }
}
