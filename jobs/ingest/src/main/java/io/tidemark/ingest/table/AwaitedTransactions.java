package io.tidemark.ingest.table;

import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The transactions that were open at one moment, until the last of them has ended. */
public final class AwaitedTransactions {
    /** How the name of a transaction starts that has been prepared and has left its session. */
    public static final String PREPARED = "prepared transaction ";

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final long sinceMs = System.currentTimeMillis();
    private @Nullable Set<String> awaited;
    private boolean warned;

    /** Takes the transactions that are open now. Those of the first call are the awaited ones. */
    public boolean haveEnded(Set<String> open) {
        if (awaited == null) {
            awaited = new TreeSet<>(open);
        }
        // Any of them may have been prepared since, and live on under another name.
        if (!awaited.stream().allMatch(name -> name.startsWith(PREPARED))) {
            awaited.addAll(open.stream().filter(name -> name.startsWith(PREPARED)).toList());
        }
        // A statement that was listed as "session 5" may have begun the transaction "session 5
        // (...)".
        for (String name : open) {
            if (awaited.contains(name.replaceFirst(" \\(.*", ""))) {
                awaited.add(name);
            }
        }
        awaited.retainAll(open);
        return awaited.isEmpty();
    }

    /** Says once what has been holding things up for long. */
    public void warnIfSlow(String what, Consumer<String> warnings) {
        if (!warned && System.currentTimeMillis() - sinceMs > PATIENCE.toMillis()) {
            warned = true;
            warnings.accept(
                    what
                            + " waits for "
                            + (awaited == null
                                    ? "the database to list its open transactions"
                                    : "open transactions to end: " + String.join(", ", awaited))
                            + ".");
        }
    }
}
