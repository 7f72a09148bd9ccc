package io.tidemark.common.syntax;

import io.tidemark.common.error.ScriptException;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the columns of a table that a script may use, from its words alone. So the table's shape is
 * known before any statement is planned. In doubt, a column counts as used.
 */
public final class ColumnMentions {
    private final String database;
    private final String table;
    private final Set<String> names = new HashSet<>();
    private boolean all;
    private boolean firstTimestamp;

    public ColumnMentions(Script script, String database, String table) {
        this.database = database;
        this.table = table;
        script.statements().forEach(this::read);
    }

    /** Whether a statement takes the table whole. */
    public boolean hasAll() {
        return all;
    }

    public boolean has(String column) {
        return all || names.contains(column);
    }

    /** Whether a stream takes its event time from the table without naming it. */
    public boolean hasFirstTimestamp() {
        return firstTimestamp;
    }

    private void read(SqlStatement statement) {
        List<Token> tokens = statement.tokens();
        boolean declares =
                statement.startsWith("CREATE")
                        && !Token.occurIn(tokens, "AS")
                        && !Token.occurIn(tokens, "LIKE");
        all |=
                Token.occurIn(tokens, "AS", "DATABASE")
                        && tokens.get(tokens.size() - 1).value().equals(database);
        if (declares || IntStream.range(0, tokens.size()).noneMatch(i -> namesTable(tokens, i))) {
            return;
        }
        Set<String> others = aliasesOfOthers(tokens);
        all |= !Token.occurIn(tokens, "SELECT") || Token.occurIn(tokens, "NATURAL");
        for (int i = 1; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            Token before = tokens.get(i - 1);
            if (before.is("AS") || (before.is(".") && others.contains(tokens.get(i - 2).value()))) {
                continue;
            }
            all |=
                    token.is("*")
                            && Stream.of("SELECT", "DISTINCT", "ALL", ",", ".", "*/")
                                    .anyMatch(before::is);
            // A hint may name a column in quotes.
            if (token.isIdentifier() || token.kind() == Token.Kind.STRING) {
                names.add(token.value());
            }
        }
        firstTimestamp |= statement.startsWith("CREATE", "STREAM") && givesEventTime(statement);
    }

    private boolean namesTable(List<Token> tokens, int index) {
        return tokens.get(index).isIdentifier()
                && tokens.get(index).value().equals(table)
                && index > 0
                && (tokens.get(index - 1).is(".")
                        ? index > 1 && tokens.get(index - 2).value().equals(database)
                        : !tokens.get(index - 1).is("AS"));
    }

    private Set<String> aliasesOfOthers(List<Token> tokens) {
        Set<String> own = new HashSet<>(Set.of(table));
        Set<String> others = new HashSet<>();
        for (TokenCursor cursor = new TokenCursor(tokens); !cursor.atEnd(); ) {
            Token word = cursor.next();
            boolean isOwn = word.isIdentifier() && word.value().equals(table);
            if (isOwn || word.is("FROM") || word.is("JOIN")) {
                TokenCursor ahead = cursor.copy();
                while (!isOwn && !ahead.atEnd() && ahead.next().isIdentifier() && ahead.sees(".")) {
                    ahead.next();
                }
                ahead.hints();
                ahead.accept("AS");
                if (!ahead.atEnd() && ahead.peek().isIdentifier() && !cursor.sees("(")) {
                    (isOwn ? own : others).add(ahead.next().value());
                    // An alias with a list renames the columns by their positions.
                    all |=
                            isOwn
                                    && ahead.sees("(")
                                    && cursor.sees("AS")
                                    && !ahead.previous().is("SELECT");
                }
            }
        }
        others.removeAll(own);
        return others;
    }

    private boolean givesEventTime(SqlStatement statement) {
        try {
            StreamStatement stream = StreamParser.parse(statement);
            return !stream.time().isGiven()
                    && stream.from().first().lastName().stream()
                            .anyMatch(name -> name.value().equals(table));
        } catch (ScriptException reportedInItsTurn) {
            return true;
        }
    }
}
