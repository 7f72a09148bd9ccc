package io.tidemark.common.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.error.ScriptException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A script's statements, with variables filled in. */
public record Script(String file, List<SqlStatement> statements) {
    private static final int MAX_BYTES = 1 << 20;

    // Flink recurses on brackets, on CASE and on each operator of a chain.
    private static final int MAX_DEPTH = 100;
    private static final int MAX_OPERATORS = 1_000;
    private static final int MAX_LIST_ITEMS = 500;
    private static final List<String> OPERATORS =
            List.of("+", "-", "*", "/", "%", "|", "AND", "OR");

    public static Script read(Path file, Map<String, String> definitions, Secrets secrets) {
        Variables variables = Variables.here(definitions, Map.of(), secrets);
        return parse(file.toString(), textOf(file), variables, secrets);
    }

    /** The script as written. */
    public static String textOf(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new ScriptException(
                        file
                                + ": a script may have at most 1 MiB. Split it into several jobs,"
                                + " and keep data in tables.");
            }
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (NoSuchFileException e) {
            throw new ScriptException(file + ": no such file. Check the path.");
        } catch (CharacterCodingException e) {
            throw new ScriptException(file + ": this is not UTF-8 text. Save the script as UTF-8.");
        } catch (IOException e) {
            throw new ScriptException(
                    file + ": cannot be read. Name a script file that this user may read.");
        }
    }

    public static Script parse(String file, String text, Variables variables, Secrets secrets) {
        List<SqlStatement> statements = new ArrayList<>();
        List<Token> current = new ArrayList<>();
        for (Token token : Lexer.tokenize(file, text, variables)) {
            if (token.is(";")) {
                finish(current, statements);
            } else {
                current.add(token);
            }
        }
        finish(current, statements);
        for (SqlStatement statement : statements) {
            statement
                    .assignments()
                    .forEach(pair -> secrets.note(pair.key().value(), pair.value().value()));
        }
        return new Script(file, List.copyOf(statements));
    }

    /** Ends a statement. Drops BEGIN and END of a statement set: a script is one job anyway. */
    private static void finish(List<Token> tokens, List<SqlStatement> statements) {
        if (tokens.isEmpty()) {
            return;
        }
        checkDepth(tokens);
        checkLists(tokens);
        TokenCursor cursor = new TokenCursor(List.copyOf(tokens));
        tokens.clear();
        boolean bracket =
                cursor.accept("EXECUTE", "STATEMENT", "SET", "BEGIN")
                        || cursor.accept("BEGIN", "STATEMENT", "SET")
                        || cursor.accept("END");
        if (!bracket || !cursor.atEnd()) {
            statements.add(new SqlStatement(cursor.rest()));
        }
    }

    private static void checkLists(List<Token> written) {
        List<Token> tokens = LongLists.rewrite(written);
        for (int i = 0; i + 1 < tokens.size(); i++) {
            if (tokens.get(i).is("IN")
                    && tokens.get(i + 1).is("(")
                    && itemsOf(tokens.subList(i + 2, tokens.size())) > MAX_LIST_ITEMS) {
                throw tokens.get(i)
                        .error(
                                "this list has more than %s values, which Flink would plan for minutes. Write them all as plain numbers or all as texts, or join a table of them."
                                        .formatted(MAX_LIST_ITEMS));
            }
        }
    }

    private static int itemsOf(List<Token> list) {
        int items = 1;
        for (int i = 0, depth = 0; i < list.size() && depth >= 0; i++) {
            depth += list.get(i).is("(") ? 1 : list.get(i).is(")") ? -1 : 0;
            items += depth == 0 && list.get(i).is(",") ? 1 : 0;
        }
        return items;
    }

    private static void checkDepth(List<Token> tokens) {
        int depth = 0;
        int operators = 0;
        for (Token token : tokens) {
            int more = OPERATORS.stream().anyMatch(token::is) ? 1 : 0;
            operators = token.is(",") ? 0 : operators + more;
            if (operators > MAX_OPERATORS) {
                throw token.error(
                        "this expression has more than %s operators. Use IN, or move a part of it into a view."
                                .formatted(MAX_OPERATORS));
            }
            if (token.is("(") || token.is("[") || token.is("CASE")) {
                depth++;
            } else if (token.is(")") || token.is("]") || token.is("END")) {
                depth--;
            }
            if (depth > MAX_DEPTH) {
                throw token.error(
                        "this expression is nested more than %s deep. Move a part of it into a view."
                                .formatted(MAX_DEPTH));
            }
        }
    }

    /** The script's own {@code SET} of a setting. The last one counts. */
    public Optional<SqlStatement.Assignment> setting(String key) {
        return statements.stream()
                .filter(statement -> statement.startsWith("SET"))
                .flatMap(statement -> statement.assignments().stream())
                .filter(pair -> pair.key().value().strip().equals(key))
                .reduce((earlier, later) -> later);
    }

    /** The functions that it declares, in small letters. */
    public Set<String> functionNames() {
        Set<String> names = new HashSet<>();
        for (SqlStatement statement : statements) {
            TokenCursor cursor = statement.cursor();
            if (cursor.accept("CREATE", "FUNCTION")
                    || cursor.accept("CREATE", "TEMPORARY", "FUNCTION")
                    || cursor.accept("CREATE", "TEMPORARY", "SYSTEM", "FUNCTION")) {
                cursor.until(at -> at.sees("AS"));
                names.add(cursor.previous().value().toLowerCase(Locale.ROOT));
            }
        }
        return names;
    }

    /** The file's name without {@code .sql}. */
    public String baseName() {
        return String.valueOf(Path.of(file).getFileName()).replaceFirst("(?i)\\.sql$", "");
    }
}
