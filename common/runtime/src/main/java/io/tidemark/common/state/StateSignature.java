package io.tidemark.common.state;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.NonRecoverableException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a script that give an operator's state its meaning, such as its WHERE and its
 * window. It is stored with the state, and a restore under another signature is refused. Flink
 * alone would restore the state under any script, and go on to give wrong results.
 *
 * <p>Clauses are stored and compared by {@link Clause#id}. Their values are stored too, so build
 * them only from the script's own names, keywords and option values, never from a message's words.
 */
public final class StateSignature implements Serializable {
    private static final long serialVersionUID = 1L;

    /** An operator whose state has a signature. Asking for it connects to nothing. */
    public interface Holder {
        StateSignature signature();
    }

    /** Says whether state that was stored with these clauses stays valid when one is edited. */
    public interface EditRule extends Serializable {
        boolean allows(Map<String, String> stored);
    }

    /** The name of the operator state that holds it. */
    public static final String STATE = "definition";

    public static final String REMEDY =
            "Undo the edit, or start without the saved state, into new targets.";

    /** The clauses that say what a source reads or a sink writes. */
    private static final List<Clause> LOCATIONS =
            List.of(Clause.SOURCE, Clause.TOPIC, Clause.TABLE);

    private static final StoredFormat FORMAT = new StoredFormat(STATE, 1, 2);

    private final String subject;
    private final HashMap<String, Clause> clauses = new HashMap<>();
    private final LinkedHashMap<String, String> values = new LinkedHashMap<>();
    private final HashMap<String, EditRule> editable = new HashMap<>();
    private final HashSet<String> optional = new HashSet<>();
    private RepairRequest repair = RepairRequest.NONE;
    private boolean keepsState;
    private String remedy = REMEDY;
    private transient @Nullable UnionState state;

    /** Messages name the subject, as in "stream 'hourly'". It is not stored. */
    public StateSignature(String subject, String jobName) {
        this.subject = subject;
        with(Clause.JOB_NAME, jobName);
        editable.put(Clause.REPAIR.id(), stored -> true);
    }

    /** For an operator that drops its state when it carries out this repair, so any edit fits. */
    public StateSignature repairedBy(RepairRequest asked) {
        repair = asked;
        return asked.isAsked() ? with(Clause.REPAIR, asked.token()) : this;
    }

    /** For a table, which keeps its state when it is read again, so edits are refused as ever. */
    public StateSignature notingReread(RepairRequest asked) {
        keepsState = true;
        return repairedBy(asked);
    }

    /** Whether state with these clauses has yet to undergo the repair that this start asks for. */
    public boolean isRepairOf(Map<String, String> stored) {
        return repair.isDueAfter(Clause.REPAIR.in(stored));
    }

    /** What the message advises when state is refused. */
    public StateSignature withRemedy(String advice) {
        remedy = advice;
        return this;
    }

    public String remedy() {
        return remedy;
    }

    public StateSignature with(Clause clause, String value) {
        clauses.put(clause.id(), clause);
        values.put(clause.id(), value);
        return this;
    }

    /**
     * For a clause that a statement may lack. State that was stored without it counts as having
     * none.
     */
    public StateSignature withOptional(Clause clause, String value) {
        if (!value.isEmpty()) {
            optional.add(clause.id());
        }
        clauses.put(clause.id(), clause);
        return value.isEmpty() ? this : with(clause, value);
    }

    public StateSignature withEditable(Clause clause, String value, EditRule rule) {
        editable.put(clause.id(), rule);
        return with(clause, value);
    }

    /** Whether these are the clauses of a source or a sink. */
    public static boolean namesLocation(Map<String, String> clauses) {
        return LOCATIONS.stream().anyMatch(clause -> clauses.containsKey(clause.id()));
    }

    public boolean hasLocationOf(Map<String, String> stored) {
        return LOCATIONS.stream().allMatch(clause -> isUnchanged(clause, clause.in(stored)));
    }

    /** The value of each clause, by its id. */
    public Map<String, String> clauses() {
        return new LinkedHashMap<>(values);
    }

    /** The clauses in one element of the operator state, by their ids. */
    public static Map<String, String> read(byte[] stored) {
        ByteReader in = new ByteReader(stored);
        long version = in.readLong();
        FORMAT.check(version);
        Map<String, String> clauses = new LinkedHashMap<>();
        while (in.hasMore()) {
            clauses.put(in.readText(), in.readText());
        }
        return version == 1 ? SignatureVersion1.migrate(clauses) : clauses;
    }

    /**
     * Refuses restored state that does not fit this signature, and stores this one in its place.
     *
     * @return the restored clauses; none if the operator starts without state
     */
    public Map<String, String> guard(StateInitializationContext context) throws Exception {
        state = new UnionState(context, FORMAT);
        Map<String, String> restored = new LinkedHashMap<>();
        state.restoredBytes().forEach(stored -> restored.putAll(read(stored)));
        Optional<String> conflict = conflictWith(restored);
        if (conflict.isPresent()) {
            throw refusal(subject, conflict.get(), remedy);
        }
        state.store(this::write);
        return restored;
    }

    /** Stores another value for a clause. Call it only after {@link #guard}. */
    void amend(Clause clause, String value) throws Exception {
        with(clause, value);
        requireNonNull(state).store(this::write);
    }

    private void write(ByteWriter out) {
        values.forEach((id, value) -> out.writeText(id).writeText(value));
    }

    /** Describes the first stored clause whose edit makes the state invalid. */
    public Optional<String> conflictWith(Map<String, String> stored) {
        boolean dropsState = !keepsState && isRepairOf(stored);
        Set<String> ids = new LinkedHashSet<>(stored.keySet());
        ids.addAll(stored.isEmpty() ? Set.of() : optional);
        for (String id : ids) {
            Clause clause = clauses.getOrDefault(id, new Clause(id, id));
            if (!isUnchanged(clause, clause.in(stored))
                    && (!dropsState || clause.equals(Clause.JOB_NAME))
                    && !editable.getOrDefault(id, unused -> false).allows(stored)) {
                return Optional.of(clause.describeEdit(clause.in(stored), clause.in(values)));
            }
        }
        return Optional.empty();
    }

    private boolean isUnchanged(Clause clause, String stored) {
        String now = clause.in(values);
        // The migration cannot tell a file called "table 1.csv" from a captured table.
        return stored.equals(now)
                || (clause.equals(Clause.SOURCE)
                        && stored.equals(SignatureVersion1.migrateSource(now)));
    }

    public static NonRecoverableException refusal(String subject, String conflict, String remedy) {
        return new NonRecoverableException(
                "the saved state of %s does not fit this script: %s. %s"
                        .formatted(subject, conflict, remedy));
    }
}
