package io.tidemark.common.script;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Pattern;

/** Remembers the secrets that a script was given, to blank them in messages that others wrote. */
public final class Secrets {
    private static final Pattern SECRET_NAME =
            Pattern.compile(
                    "(?i)password|passwd|(^|[._-])(pass|pwd)$|secret|token|jaas|(api|access|private|keystore)[._-]?key");
    private static final Pattern ABOUT_A_SECRET =
            Pattern.compile("(?i)jaas|[._-](url|path|dir|file|location|class|ms|seconds|enabled)$");
    private static final Pattern EMBEDDED =
            Pattern.compile(
                    "(?i)(?:password|secret)\\s*=\\s*[\"']?([^&\"'\\s]+)|//[^/:@]*:([^/@]+)@");

    // Longest first, so that a secret which holds another is blanked whole.
    private final Set<String> values =
            new ConcurrentSkipListSet<>(
                    Comparator.comparingInt(String::length)
                            .reversed()
                            .thenComparing(Comparator.naturalOrder()));

    /** Keeps the value if its name says that it is secret, and any password inside it. */
    public void note(String name, String value) {
        if (SECRET_NAME.matcher(name).find() && !name.equals(Variables.SECRETS_PATH)) {
            keep(value);
        }
        values.addAll(embeddedIn(value));
    }

    void keep(String secret) {
        if (!secret.isEmpty()) {
            values.add(secret);
            values.add(secret.replace("'", "''"));
        }
    }

    /** The parts of a value that are surely secret. {@link #note} errs on the safe side instead. */
    public static List<String> certainIn(String name, String value) {
        return SECRET_NAME.matcher(name).find()
                        && !ABOUT_A_SECRET.matcher(name).find()
                        && !value.isEmpty()
                ? List.of(value)
                : embeddedIn(value);
    }

    private static List<String> embeddedIn(String value) {
        return EMBEDDED.matcher(value)
                .results()
                .map(inside -> inside.group(inside.group(1) != null ? 1 : 2))
                .toList();
    }

    public String hideIn(String message) {
        String hidden = message;
        for (String value : values) {
            // Whole words only: the password "t" must not blank every t of the message.
            hidden =
                    hidden.replaceAll(
                            "(?<![\\p{L}\\p{N}])" + Pattern.quote(value) + "(?![\\p{L}\\p{N}])",
                            "******");
        }
        return hidden;
    }
}
