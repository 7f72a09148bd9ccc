package io.tidemark.common.script;

import io.tidemark.common.error.Position;
import io.tidemark.common.script.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.lang3.StringUtils;

/**
 * Splits a script into tokens and fills in its variables. A variable is filled in after its token
 * has been cut, so its value can never end a literal or a statement.
 */
final class Lexer {
    private static final Pattern WORD =
            Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_$]*|\\$[\\p{L}\\p{N}_$]+");
    private static final Pattern NUMBER = Pattern.compile("\\d+(\\.\\d+)?([eE][+-]?\\d+)?");
    private static final Pattern PLAIN_VALUE = Pattern.compile("-?[\\p{L}\\p{N}_.]+");

    private final String file;
    private final String text;
    private final Variables variables;
    private final List<Token> tokens = new ArrayList<>();
    private int at;
    private int line = 1;
    private int column = 1;
    private boolean spaced;
    private boolean inHint;

    private Lexer(String file, String text, Variables variables) {
        this.file = file;
        this.text = text;
        this.variables = variables;
    }

    static List<Token> tokenize(String file, String text, Variables variables) {
        Lexer lexer =
                new Lexer(file, StringUtils.removeStart(text, ByteOrderMark.UTF_BOM), variables);
        while (lexer.at < lexer.text.length()) {
            lexer.readOne();
        }
        return lexer.tokens;
    }

    private void readOne() {
        Position start = position();
        char next = text.charAt(at);
        if (Character.isWhitespace(next) || Character.isSpaceChar(next)) {
            skipTo(at + 1);
        } else if (sees("--") || sees("//")) {
            while (at < text.length() && !sees("\n") && !sees("\r")) {
                skipTo(at + 1);
            }
        } else if (sees("/*+") || (inHint && sees("*/"))) {
            inHint = sees("/*+");
            add(Kind.SIGN, take(inHint ? 3 : 2), start);
        } else if (sees("/*")) {
            int end = text.indexOf("*/", at + 2);
            if (end < 0) {
                throw start.error("this comment never ends. Close it with */.");
            }
            skipTo(end + 2);
        } else if (next == '\'' || next == '`') {
            add(next == '`' ? Kind.NAME : Kind.STRING, readQuoted(String.valueOf(next)), start);
        } else if (sees("${")) {
            readUnquotedVariable(start);
        } else if (!read(WORD, Kind.WORD) && !read(NUMBER, Kind.NUMBER)) {
            add(Kind.SIGN, take(Character.charCount(text.codePointAt(at))), start);
        }
    }

    private boolean read(Pattern pattern, Kind kind) {
        Position start = position();
        Matcher matcher = pattern.matcher(text).region(at, text.length());
        if (!matcher.lookingAt()) {
            return false;
        }
        add(kind, take(matcher.end() - at), start);
        return true;
    }

    private String readQuoted(String quote) {
        Position start = position();
        StringBuilder value = new StringBuilder();
        take(1);
        while (at < text.length()) {
            if (sees(quote + quote)) {
                value.append(take(2), 0, 1);
            } else if (sees(quote)) {
                take(1);
                return value.toString();
            } else if (sees("$${")) {
                value.append(take(3), 1, 3);
            } else {
                value.append(sees("${") ? readVariable() : take(1));
            }
        }
        throw start.error("this quote is never closed. Add the closing " + quote + ".");
    }

    private void readUnquotedVariable(Position start) {
        String value = readVariable();
        if (!PLAIN_VALUE.matcher(value).matches()) {
            throw start.error(
                    "a variable outside quotes must hold one name, number or time. Put it in quotes"
                            + " to use it as text.");
        }
        // Or else 10-${X} with X = -5 would start a comment.
        spaced |= value.startsWith("-");
        for (Token part : tokenize(file, value, variables)) {
            add(part.kind(), part.value(), start);
        }
    }

    private String readVariable() {
        Position start = position();
        Matcher reference = Variables.REFERENCE.matcher(text).region(at, text.length());
        if (!reference.lookingAt()) {
            throw start.error(
                    "write a variable as ${NAME} or ${NAME:-default}, or $${ for the characters"
                            + " themselves.");
        }
        take(reference.end() - at);
        return variables.valueOf(reference.group(1), reference.group(2), start);
    }

    private boolean sees(String prefix) {
        return text.startsWith(prefix, at);
    }

    private void skipTo(int end) {
        take(end - at);
        spaced = true;
    }

    private String take(int length) {
        int start = at;
        for (; at < start + length; at++) {
            boolean endsLine = sees("\n") || (sees("\r") && !sees("\r\n"));
            line += endsLine ? 1 : 0;
            column = endsLine ? 1 : column + 1;
        }
        return text.substring(start, at);
    }

    private void add(Kind kind, String value, Position start) {
        tokens.add(new Token(kind, value, start, spaced));
        spaced = false;
    }

    private Position position() {
        return new Position(file, line, column);
    }
}
