package io.tidemark.common.state;

import java.util.Map;

/**
 * How far an operator is with replacing its rows under {@code --rebuild} or {@code --resnapshot}.
 * The constant's name is stored in the operator's signature, so that a later start can refuse to
 * drop an operator that has not finished.
 */
public enum ReconcileStage {
    WAITING,
    /** A snapshot of all rows has begun. A row that it does not bring will be deleted. */
    GATHERING,
    DONE;

    public static StateSignature keptIn(StateSignature signature) {
        return signature.withEditable(Clause.STAGE, DONE.name(), stored -> true);
    }

    public static ReconcileStage in(Map<String, String> clauses) {
        return valueOf(clauses.getOrDefault(Clause.STAGE.id(), DONE.name()));
    }

    public static boolean isUnfinished(Map<String, String> clauses) {
        return in(clauses) != DONE;
    }

    public void storeIn(StateSignature signature) throws Exception {
        signature.amend(Clause.STAGE, name());
    }
}
