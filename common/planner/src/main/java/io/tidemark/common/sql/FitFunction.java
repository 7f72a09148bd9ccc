package io.tidemark.common.sql;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.runtime.RangeChecks;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/**
 * Stops the job at an integer that a narrowing cast would wrap around. It is public for Flink's
 * generated code.
 */
public final class FitFunction extends ScalarFunction {
    public static final String NAME = "tidemark_fit";
    private static final long serialVersionUID = 1L;

    public @Nullable Long eval(@Nullable Long value, Integer bits, String column) {
        try {
            return value == null ? null : RangeChecks.fit(value, bits);
        } catch (ArithmeticException e) {
            throw new NonRecoverableException(
                    "%s does not fit column %s. Make that column a BIGINT."
                            .formatted(value, column));
        }
    }
}
