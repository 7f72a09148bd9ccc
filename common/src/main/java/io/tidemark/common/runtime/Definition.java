package io.tidemark.common.runtime;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.error.Refusal;
import java.io.Serializable;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.runtime.state.StateInitializationContext;

/**
 * What an operator's state means, clause by clause. It is stored with the state, because Flink
 * would restore that state under any script and go on to give wrong results.
 */
public final class Definition implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final StoredFormat FORMAT = new StoredFormat("definition", 1);

    private final String subject;
    private final LinkedHashMap<String, String> clauses = new LinkedHashMap<>();
    private final HashSet<String> editable = new HashSet<>();

    /** The subject is named in refusals, as in "stream 'hourly'". */
    public Definition(String subject, String jobName) {
        this.subject = subject;
        clauses.put("tidemark.name", jobName);
    }

    public Definition with(String clause, String text) {
        clauses.put(clause, text);
        return this;
    }

    /** A clause whose edits the operator judges itself, from what {@link #guard} returns. */
    public Definition withEditable(String clause, String text) {
        editable.add(clause);
        return with(clause, text);
    }

    /**
     * Refuses restored state that was built under another definition, and stores this one. Gives
     * the restored clauses.
     */
    public Map<String, String> guard(StateInitializationContext context) throws Exception {
        SharedState state = new SharedState(context, FORMAT);
        Map<String, String> restored = new LinkedHashMap<>();
        for (ByteReader stored : state.restored()) {
            while (stored.hasMore()) {
                restored.put(stored.readText(), stored.readText());
            }
        }
        restored.forEach(
                (clause, text) -> {
                    if (!editable.contains(clause)) {
                        compare(clause, text);
                    }
                });
        state.store(
                out -> clauses.forEach((clause, text) -> out.writeText(clause).writeText(text)));
        return restored;
    }

    /** Refuses if a clause is no longer as it was stored. */
    public void compare(String clause, String stored) {
        String now = clauses.getOrDefault(clause, "");
        if (!now.equals(stored)) {
            throw new Refusal(
                    "the saved state of "
                            + subject
                            + " does not fit this script: "
                            + clause
                            + " was ["
                            + stored
                            + "] and is now ["
                            + now
                            + "]. Undo the edit, or start without the saved state.");
        }
    }
}
