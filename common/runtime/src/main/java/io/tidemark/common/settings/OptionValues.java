package io.tidemark.common.settings;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.error.ScriptException;
import io.tidemark.common.error.Suggestion;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** Checks a setting or a table's option against the declared ones. */
public final class OptionValues {
    private OptionValues() {}

    /** Throws {@code error}'s exception if the key is unknown, or its value cannot be read. */
    public static void check(
            String noun,
            String key,
            List<ConfigOption<?>> known,
            Configuration values,
            BiFunction<String, String, ScriptException> error) {
        int index = keys(known).indexOf(key);
        if (index < 0) {
            throw error.apply(
                    key,
                    "unknown " + noun + " '" + key + "'. " + Suggestion.forName(key, keys(known)));
        }
        try {
            values.get(known.get(index));
        } catch (IllegalArgumentException e) {
            String remedy = remedy(known.get(index).defaultValue());
            throw error.apply(
                    key,
                    "'%s' cannot be '%s'. %s".formatted(key, values.getString(key, ""), remedy));
        }
    }

    private static String remedy(@Nullable Object example) {
        if (example instanceof Enum<?> constant) {
            return Arrays.stream(constant.getDeclaringClass().getEnumConstants())
                    .map(value -> value.toString().toLowerCase(Locale.ROOT))
                    .collect(joining(", ", "Use one of: ", "."));
        }
        if (example instanceof Integer) {
            return "Use a whole number.";
        }
        return example instanceof Boolean
                ? "Use true or false."
                : "Write a length of time, such as '10 s' or '5 min'.";
    }

    public static List<String> keys(List<ConfigOption<?>> options) {
        return options.stream().map(ConfigOption::key).toList();
    }

    /** The entries whose keys start with a prefix, without it. */
    public static Map<String, String> withPrefix(String prefix, Map<String, String> all) {
        Map<String, String> found = new HashMap<>();
        all.forEach(
                (key, value) -> {
                    if (key.startsWith(prefix)) {
                        found.put(key.substring(prefix.length()), value);
                    }
                });
        return found;
    }
}
