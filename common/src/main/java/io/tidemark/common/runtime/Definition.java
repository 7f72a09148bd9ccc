package io.tidemark.common.runtime;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.error.Refusal;
import java.io.Serializable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.runtime.state.StateInitializationContext;

/**
 * What an operator's state means, clause by clause. It is stored with the state, because Flink
 * would restore that state under any script and go on to give wrong results.
 */
public final class Definition implements Serializable {
    private static final long serialVersionUID = 1L;

    /** An operator whose state has a definition. Asking for it connects to nothing. */
    public interface Holder {
        Definition definition();
    }

    /** Says whether state that was stored with these clauses outlives an edit of one. */
    public interface Judge extends Serializable {
        boolean allows(Map<String, String> stored);
    }

    /** The name of the operator state that holds it. */
    public static final String STATE = "definition";

    public static final String JOB_NAME = "tidemark.name";

    /** The clauses that say what is read or written. */
    public static final String SOURCE = "its source";

    public static final String TOPIC = "the topic";
    public static final String TABLE = "'table-name'";

    private static final List<String> PLACES = List.of(SOURCE, TOPIC, TABLE);
    private static final StoredFormat FORMAT = new StoredFormat(STATE, 1);

    private final String subject;
    private final LinkedHashMap<String, String> clauses = new LinkedHashMap<>();
    private final HashMap<String, Judge> editable = new HashMap<>();

    /** The subject is named in refusals, as in "stream 'hourly'". */
    public Definition(String subject, String jobName) {
        this.subject = subject;
        clauses.put(JOB_NAME, jobName);
    }

    public Definition with(String clause, String text) {
        clauses.put(clause, text);
        return this;
    }

    public Definition withEditable(String clause, String text, Judge judge) {
        editable.put(clause, judge);
        return with(clause, text);
    }

    /** Whether these are the clauses of a source or a sink. */
    public static boolean namesPlace(Map<String, String> clauses) {
        return PLACES.stream().anyMatch(clauses::containsKey);
    }

    public boolean hasPlaceOf(Map<String, String> other) {
        return PLACES.stream()
                .allMatch(place -> Objects.equals(clauses.get(place), other.get(place)));
    }

    public Map<String, String> clauses() {
        return new LinkedHashMap<>(clauses);
    }

    /** The clauses in one element of its state. */
    public static Map<String, String> read(byte[] stored) {
        return read(FORMAT.reader(stored));
    }

    private static Map<String, String> read(ByteReader stored) {
        Map<String, String> clauses = new LinkedHashMap<>();
        while (stored.hasMore()) {
            clauses.put(stored.readText(), stored.readText());
        }
        return clauses;
    }

    /**
     * Refuses restored state that was built under another definition, and stores this one. Gives
     * the restored clauses.
     */
    public Map<String, String> guard(StateInitializationContext context) throws Exception {
        SharedState state = new SharedState(context, FORMAT);
        Map<String, String> restored = new LinkedHashMap<>();
        state.restored().forEach(stored -> restored.putAll(read(stored)));
        demandFit(restored);
        state.store(
                out -> clauses.forEach((clause, text) -> out.writeText(clause).writeText(text)));
        return restored;
    }

    public void demandFit(Map<String, String> stored) {
        conflictWith(stored)
                .ifPresent(
                        conflict -> {
                            throw refusal(subject, conflict);
                        });
    }

    /** The first clause that is no longer as it was stored, in words. */
    public Optional<String> conflictWith(Map<String, String> stored) {
        for (Map.Entry<String, String> was : stored.entrySet()) {
            String now = clauses.getOrDefault(was.getKey(), "");
            if (!now.equals(was.getValue())
                    && !editable.getOrDefault(was.getKey(), unused -> false).allows(stored)) {
                return Optional.of(
                        was.getKey() + " was [" + was.getValue() + "] and is now [" + now + "]");
            }
        }
        return Optional.empty();
    }

    public static Refusal refusal(String subject, String conflict) {
        return new Refusal(
                "the saved state of "
                        + subject
                        + " does not fit this script: "
                        + conflict
                        + ". Undo the edit, or start without the saved state.");
    }
}
