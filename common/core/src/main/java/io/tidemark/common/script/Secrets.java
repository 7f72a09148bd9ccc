package io.tidemark.common.script;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Remembers the secrets that a script was given, to blank them in messages. */
public final class Secrets {
    private static final Pattern SECRET_NAME =
            Pattern.compile(
                    "(?i)password|passwd|(^|[._-])(pass|pwd)$|secret|token|jaas|(api|access|private|keystore)[._-]?key");
    private static final Pattern ABOUT_A_SECRET =
            Pattern.compile("(?i)jaas|[._-](url|path|dir|file|location|class|ms|seconds|enabled)$");
    private static final Pattern EMBEDDED =
            Pattern.compile(
                    "(?i)(?:password|secret)\\s*=\\s*[\"']?([^&\"'\\s]+)|//[^/:@]*:([^/@]+)@");

    /** Matches a secret that could also be ordinary text in a message: words, or a number. */
    private static final Pattern PLAIN_WORDS =
            Pattern.compile("(\\b([A-Za-z][a-z]{0,14}|[A-Z]{2,15})\\b ?){1,3}|\\d{1,5}");

    private static final Pattern VALUE_START = Pattern.compile("(['\"`]|= ?)\\z");
    private static final Pattern VALUE_END = Pattern.compile("[\"`@&]|'(?!s\\b)");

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

    /** Blanks every secret in a message from a library or a server. */
    public String hideIn(String message) {
        return hide(message, false);
    }

    /**
     * Blanks secrets in one of Tidemark's own messages, where they occur only in quoted text. A
     * password such as "unused" stays where it is an ordinary word of the sentence: blanking it
     * there would garble the advice, and give the password away.
     */
    public String hideInOurs(String message) {
        return hide(message, true);
    }

    private String hide(String message, boolean ours) {
        String hidden = message;
        for (String value : values) {
            String text = hidden;
            boolean mayBeOurs = ours && PLAIN_WORDS.matcher(value).matches();
            // Whole words only: the password "t" must not blank every t of the message.
            String word = "(?<![\\p{L}\\p{N}])" + Pattern.quote(value) + "(?![\\p{L}\\p{N}])";
            Matcher words = Pattern.compile(word).matcher(text);
            hidden =
                    words.replaceAll(
                            found -> mayBeOurs && !isQuoted(text, found) ? "$0" : "******");
        }
        return hidden;
    }

    private static boolean isQuoted(String message, MatchResult word) {
        String before = message.substring(0, word.start());
        String after = message.substring(word.end());
        if (word.group().equals("password") && before.endsWith("'") && after.startsWith("'")) {
            // The option's name.
            return false;
        }
        return VALUE_START.matcher(before).find() || VALUE_END.matcher(after).lookingAt();
    }
}
