package io.tidemark.common.compatibility;

import io.tidemark.common.state.JobPart;
import io.tidemark.common.state.StateSignature;
import java.util.Locale;
import java.util.Optional;

/**
 * What an edit of a script does to the saved state of one table, stream, sink or topic.
 *
 * @param remark a detail or the reason; may be empty
 * @param remedy the advice to give if the state is refused
 */
record PartOutcome(Kind kind, String subject, String remark, String remedy) {
    /** In the order in which {@code tidemark check} lists them. */
    enum Kind {
        /** The state is restored as it is. */
        KEPT,
        /** The state is dropped and computed again from all rows, as {@code --rebuild} asks. */
        REBUILT,
        /** The state is dropped and only later changes count, as {@code --from-now} asks. */
        EMPTIED,
        /** The table keeps its state and is read again from the start. */
        REREAD,
        /** It is new in the script. */
        ADDED,
        /** It is gone from the script, and its state is left behind. */
        DROPPED,
        /** The state would give wrong results, so the job does not start. */
        REFUSED;

        String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    PartOutcome(Kind kind, JobPart part, String remark) {
        this(kind, part.toString(), remark, StateSignature.REMEDY);
    }

    static PartOutcome refused(JobPart part, String reason, String remedy) {
        return new PartOutcome(Kind.REFUSED, part.toString(), reason, remedy);
    }

    /** As {@code tidemark check} prints it. */
    String line() {
        return "%-7s  %s%s"
                .formatted(
                        kind.word(),
                        text(),
                        remedy.equals(StateSignature.REMEDY) ? "" : ". " + remedy);
    }

    /** What a job warns of when it starts; empty if there is nothing to say. */
    Optional<String> warning() {
        return switch (kind) {
            case KEPT, REFUSED -> Optional.empty();
            case REREAD -> Optional.of(subject + " is read again");
            case REBUILT -> Optional.of(subject + " is rebuilt");
            case EMPTIED -> Optional.of(subject + " starts empty");
            case ADDED, DROPPED -> Optional.of("the edit has " + kind.word() + " " + text());
        };
    }

    private String text() {
        return subject + (remark.isEmpty() ? "" : ": " + remark);
    }
}
