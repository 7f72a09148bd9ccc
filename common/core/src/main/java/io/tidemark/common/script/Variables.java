package io.tidemark.common.script;

import io.tidemark.common.error.Position;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The values of {@code ${NAME}}: from {@code -D}, the environment, or the folder of secrets. */
public final class Variables {
    /** The setting that names a folder with a file for each variable. */
    public static final String SECRETS_PATH = "tidemark.secrets.path";

    static final Pattern REFERENCE =
            Pattern.compile("\\$\\{([A-Za-z_][\\w.-]*?)(?::-([^}\\n]*))?}");

    /** Stands for a value that only the cluster knows. It is legal outside quotes too. */
    private static final String UNKNOWN = "tidemark_unknown_value";

    private final Map<String, String> definitions;
    private final Map<String, String> environment;
    private final Secrets secrets;
    private final Set<String> undefined = new TreeSet<>();
    private @Nullable String folder;
    private boolean allowsUnknown;

    public Variables(
            Map<String, String> definitions, Map<String, String> environment, Secrets secrets) {
        this.definitions = definitions;
        this.environment = environment;
        this.secrets = secrets;
    }

    /** The variables of this process, which has Flink's configuration {@code cluster}. */
    public static Variables here(
            Map<String, String> definitions, Map<String, String> cluster, Secrets secrets) {
        Variables variables = new Variables(definitions, System.getenv(), secrets);
        variables.folder = definitions.getOrDefault(SECRETS_PATH, cluster.get(SECRETS_PATH));
        return variables;
    }

    /**
     * For a client that checks a script before it submits it: a variable without {@code -D} or a
     * default gets a placeholder, since only the cluster has its value. See {@link #isKnown}.
     */
    public static Variables foreseen(Map<String, String> definitions, Secrets secrets) {
        Variables variables = new Variables(definitions, Map.of(), secrets);
        variables.allowsUnknown = true;
        return variables;
    }

    /** False if the text holds the placeholder of a variable that only the cluster knows. */
    public static boolean isKnown(String text) {
        return !text.contains(UNKNOWN);
    }

    /** The variables that were asked for, and that no {@code -D} gives. */
    public Set<String> undefined() {
        return Collections.unmodifiableSet(undefined);
    }

    String valueOf(String name, @Nullable String fallback, Position position) {
        String value = definitions.get(name);
        if (value == null) {
            undefined.add(name);
            value =
                    environment.containsKey(name)
                            ? environment.get(name)
                            : fromFile(name, position);
        }
        if (fallback != null && (value == null || value.isEmpty())) {
            value = fallback;
        }
        if (value == null && allowsUnknown) {
            return UNKNOWN;
        } else if (value == null) {
            String remedy =
                    folder == null
                            ? "pass -D " + name + "=..."
                            : "write it to " + folder + "/" + name;
            throw position.error(
                    "variable %s is not set. Set it in the environment, %s, or give it a default: ${%1$s:-value}."
                            .formatted(name, remedy));
        }
        secrets.note(name, value);
        return value;
    }

    private @Nullable String fromFile(String name, Position position) {
        if (folder == null) {
            return null;
        }
        if (!Files.isDirectory(Path.of(folder))) {
            throw position.error(
                    "'%s' is %s, which is no folder on this machine. Mount it, or correct the setting."
                            .formatted(SECRETS_PATH, folder));
        }
        Path file = Path.of(folder, name);
        try {
            // Editors add a byte-order mark and a line end, which no password has.
            String text = StringUtils.removeStart(Files.readString(file), ByteOrderMark.UTF_BOM);
            String value = StringUtils.stripEnd(text, "\r\n");
            secrets.keep(value);
            return value;
        } catch (NoSuchFileException e) {
            return null;
        } catch (IOException e) {
            throw position.error(
                    "cannot read variable %s from %s. Make it a UTF-8 file that this user may read."
                            .formatted(name, file));
        }
    }
}
