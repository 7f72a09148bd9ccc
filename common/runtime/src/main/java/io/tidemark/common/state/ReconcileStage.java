package io.tidemark.common.state;

import java.util.Map;

/**
 * How far an operator has come with rows that are given again. It is stored as a clause, so that a
 * start without that operator can see whether it was done.
 */
public enum ReconcileStage {
    WAITING,
    /** It has heard that all rows come again, so those that do not come are gone. */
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
