package io.tidemark.common.script;

import io.tidemark.common.error.Position;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The values of {@code ${NAME}}: from {@code -D}, or else from the environment. */
public final class Variables {
    static final Pattern REFERENCE =
            Pattern.compile("\\$\\{([A-Za-z_][\\w.-]*?)(?::-([^}\\n]*))?}");

    private final Map<String, String> definitions;
    private final Map<String, String> environment;
    private final Secrets secrets;

    public Variables(
            Map<String, String> definitions, Map<String, String> environment, Secrets secrets) {
        this.definitions = definitions;
        this.environment = environment;
        this.secrets = secrets;
    }

    String valueOf(String name, @Nullable String fallback, Position position) {
        String value =
                definitions.containsKey(name) ? definitions.get(name) : environment.get(name);
        if (fallback != null && (value == null || value.isEmpty())) {
            value = fallback;
        }
        if (value == null) {
            throw position.error(
                    "variable "
                            + name
                            + " is not set. Set it in the environment, pass -D "
                            + name
                            + "=..., or give it a default: ${"
                            + name
                            + ":-value}.");
        }
        secrets.note(name, value);
        return value;
    }
}
