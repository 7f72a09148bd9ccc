package io.tidemark.common.state;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.NonRecoverableException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.jspecify.annotations.Nullable;

/**
 * What an operator's state means, clause by clause. It is stored with the state, because Flink
 * would restore that state under any script and go on to give wrong results.
 */
public final class StateSignature implements Serializable {
    private static final long serialVersionUID = 1L;

    /** An operator whose state has a definition. Asking for it connects to nothing. */
    public interface Holder {
        StateSignature signature();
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

    public static final String REMEDY =
            "Undo the edit, or start without the saved state, into new targets.";

    private static final List<String> PLACES = List.of(SOURCE, TOPIC, TABLE);

    /** The token of the {@link RepairRequest} that the state was stored under. */
    private static final String REPAIR = "the flags";

    private static final StoredFormat FORMAT = new StoredFormat(STATE, 1);

    private final String subject;
    private final LinkedHashMap<String, String> clauses = new LinkedHashMap<>();
    private final HashMap<String, Judge> editable = new HashMap<>();
    private RepairRequest repair = RepairRequest.NONE;
    private boolean keepsState;
    private String remedy = REMEDY;
    private transient @Nullable UnionState state;

    /** The subject is named in refusals, as in "stream 'hourly'". */
    public StateSignature(String subject, String jobName) {
        this.subject = subject;
        clauses.put(JOB_NAME, jobName);
        editable.put(REPAIR, stored -> true);
    }

    /** An operator that is due for this repair drops its state, so that any edit fits. */
    public StateSignature repairedBy(RepairRequest asked) {
        repair = asked;
        return asked.isAsked() ? with(REPAIR, asked.token()) : this;
    }

    /** For a table, whose second reading drops no state, and so makes no edit fit. */
    public StateSignature notingReread(RepairRequest asked) {
        keepsState = true;
        return repairedBy(asked);
    }

    /** Whether a flag takes effect on state with these clauses. */
    public boolean isRepairOf(Map<String, String> stored) {
        return repair.isDueAfter(stored.getOrDefault(REPAIR, ""));
    }

    /** What a refusal advises. */
    public StateSignature withRemedy(String advice) {
        remedy = advice;
        return this;
    }

    public String remedy() {
        return remedy;
    }

    public StateSignature with(String clause, String text) {
        clauses.put(clause, text);
        return this;
    }

    public StateSignature withEditable(String clause, String text, Judge judge) {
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
        state = new UnionState(context, FORMAT);
        Map<String, String> restored = new LinkedHashMap<>();
        state.restored().forEach(stored -> restored.putAll(read(stored)));
        demandFit(restored);
        store();
        return restored;
    }

    /** Stores another text for a clause, after {@link #guard}. */
    public void amend(String clause, String text) throws Exception {
        clauses.put(clause, text);
        store();
    }

    private void store() throws Exception {
        requireNonNull(state)
                .store(
                        out ->
                                clauses.forEach(
                                        (clause, text) -> out.writeText(clause).writeText(text)));
    }

    public void demandFit(Map<String, String> stored) {
        conflictWith(stored)
                .ifPresent(
                        conflict -> {
                            throw refusal(subject, conflict, remedy);
                        });
    }

    /** The first clause that is no longer as it was stored, in words. */
    public Optional<String> conflictWith(Map<String, String> stored) {
        for (Map.Entry<String, String> was : stored.entrySet()) {
            String now = clauses.getOrDefault(was.getKey(), "");
            if (!now.equals(was.getValue())
                    && (was.getKey().equals(JOB_NAME) || keepsState || !isRepairOf(stored))
                    && !editable.getOrDefault(was.getKey(), unused -> false).allows(stored)) {
                return Optional.of(
                        was.getKey() + " was [" + was.getValue() + "] and is now [" + now + "]");
            }
        }
        return Optional.empty();
    }

    public static NonRecoverableException refusal(String subject, String conflict, String remedy) {
        return new NonRecoverableException(
                "the saved state of "
                        + subject
                        + " does not fit this script: "
                        + conflict
                        + ". "
                        + remedy);
    }
}
