package io.tidemark.common.syntax;

import io.tidemark.common.script.Token;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The window of a {@code CREATE STREAM}, as it is written. */
public sealed interface WindowClause {
    /** The expressions that the window evaluates on each row, other than the event time. */
    default List<List<Token>> expressions() {
        return List.of();
    }

    /** With each of its {@link #expressions} rewritten. */
    default WindowClause rewritten(UnaryOperator<List<Token>> rewrite) {
        return this;
    }

    /**
     * {@code INTERVAL(size, offset) SLIDING(step) FILL(...)}. Without SLIDING, the step is the
     * size.
     */
    record Interval(
            IntervalLength size, IntervalLength offset, IntervalLength step, @Nullable Fill fill)
            implements WindowClause {}

    /** {@code SESSION(time, gap)}. Its time is the statement's {@link TimeChoice}. */
    record Session(long gapMs) implements WindowClause {}

    /** {@code STATE_WINDOW(value)}. */
    record State(List<Token> value) implements WindowClause {
        @Override
        public List<List<Token>> expressions() {
            return List.of(value);
        }

        @Override
        public WindowClause rewritten(UnaryOperator<List<Token>> rewrite) {
            return new State(rewrite.apply(value));
        }
    }

    /** {@code COUNT_WINDOW(rows, step)}. */
    record Count(int rows, int step) implements WindowClause {}

    /** {@code EVENT_WINDOW START WITH start END WITH end}. */
    record Conditions(List<Token> start, List<Token> end) implements WindowClause {
        @Override
        public List<List<Token>> expressions() {
            return List.of(start, end);
        }

        @Override
        public WindowClause rewritten(UnaryOperator<List<Token>> rewrite) {
            return new Conditions(rewrite.apply(start), rewrite.apply(end));
        }
    }

    /** {@code FILL(mode, value, ...)}. {@code FILL(NONE)} is no fill. */
    record Fill(Token keyword, Mode mode, List<List<Token>> values) {
        /** Where the values of an empty window come from. */
        public enum Mode {
            NULL,
            PREV,
            NEXT,
            LINEAR,
            VALUE
        }
    }
}
