package io.tidemark.window.plan;

import io.tidemark.common.error.ScriptException;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.syntax.StreamStatement;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.flink.table.types.logical.RowType;

/**
 * An expression over the source's columns.
 *
 * @param text its spelling without layout, qualifiers and letter case, by which two are the same
 */
record SourceExpression(List<Token> tokens, String text) {
    /** Flink reserves these, so without back-quotes they are never columns. */
    private static final Set<String> RESERVED =
            Set.of("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "DATE", "TIME", "TIMESTAMP");

    static boolean namesColumn(Token token, RowType columns) {
        return token.isIdentifier()
                && columns.getFieldIndex(token.value()) >= 0
                && RESERVED.stream().noneMatch(token::is);
    }

    /** Without the brackets around all of it. */
    static List<Token> unwrapped(List<Token> tokens) {
        boolean wrapped =
                tokens.size() > 2
                        && tokens.get(0).is("(")
                        && new TokenCursor(tokens.subList(1, tokens.size()))
                                        .until(at -> at.sees(")") || at.sees(","))
                                        .size()
                                == tokens.size() - 2;
        return wrapped ? unwrapped(tokens.subList(1, tokens.size() - 1)) : tokens;
    }

    static SourceExpression of(List<Token> tokens, StreamStatement stream, RowType columns) {
        StringJoiner text = new StringJoiner(" ");
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            if (token.isIdentifier()
                    && token.value().equals(stream.fromAlias().value())
                    && i + 1 < tokens.size()
                    && tokens.get(i + 1).is(".")
                    && columns.getFieldIndex(token.value()) < 0) {
                i++;
            } else if (namesColumn(token, columns)) {
                text.add(Token.quote(token.value()));
            } else {
                text.add(token.kind() == Token.Kind.WORD ? token.upperCase() : token.sql());
            }
        }
        return new SourceExpression(tokens, text.toString());
    }

    static List<String> texts(List<SourceExpression> expressions) {
        return expressions.stream().map(SourceExpression::text).toList();
    }

    ScriptException error(String message) {
        return tokens.get(0).error(message);
    }
}
