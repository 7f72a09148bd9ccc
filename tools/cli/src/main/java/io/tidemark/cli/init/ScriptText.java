package io.tidemark.cli.init;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.apache.commons.lang3.StringUtils.rightPad;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.script.Token;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.types.logical.RowType;

/**
 * Writes parts of a script, and quotes a database's names so that none is read as SQL or as a
 * variable.
 */
final class ScriptText {
    private ScriptText() {}

    static String name(String identifier) {
        return withoutVariables(Token.quote(identifier));
    }

    static String literal(String text) {
        return withoutVariables("'" + text.replace("'", "''") + "'");
    }

    /** A variable with this default, or the bare text if a default cannot hold it. */
    static String variable(String name, String fallback) {
        return fallback.matches("[^}'\\n]*")
                ? "'${" + name + ":-" + fallback + "}'"
                : literal(fallback);
    }

    private static String withoutVariables(String sql) {
        return sql.replace("${", "$${");
    }

    /** The column list of a {@code CREATE TABLE}, in its parentheses. */
    static String columns(TableShape shape) {
        Map<String, String> types = new LinkedHashMap<>();
        for (RowType.RowField field : shape.rowType().getFields()) {
            types.put(name(field.getName()), field.getType().asSummaryString());
        }
        String key = shape.keyNames().stream().map(ScriptText::name).collect(joining(", "));
        return "(\n" + aligned(types, " ") + ",\n  PRIMARY KEY (" + key + ") NOT ENFORCED\n)";
    }

    /** The option list of a {@code WITH}, in its parentheses. The values must be quoted already. */
    static String options(Map<String, String> options) {
        Map<String, String> quoted = new LinkedHashMap<>();
        options.forEach((key, value) -> quoted.put(literal(key), value));
        return "(\n" + aligned(quoted, " = ") + "\n)";
    }

    private static String aligned(Map<String, String> pairs, String between) {
        int width = pairs.keySet().stream().mapToInt(String::length).max().orElse(0);
        return pairs.entrySet().stream()
                .map(pair -> "  " + rightPad(pair.getKey(), width) + between + pair.getValue())
                .collect(joining(",\n"));
    }

    /** The options that connect to a database, with the password as a variable. */
    static Map<String, String> login(String connector, Database database) {
        Map<String, String> options = new LinkedHashMap<>();
        options.put("connector", literal(connector));
        options.put("url", variable("DB_URL", database.url()));
        options.put("username", variable("DB_USER", requireNonNull(database.username())));
        options.put("password", variable("DB_PASSWORD", ""));
        return options;
    }
}
