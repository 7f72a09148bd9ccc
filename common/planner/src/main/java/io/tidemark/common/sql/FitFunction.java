package io.tidemark.common.sql;

import io.tidemark.common.error.NonRecoverableException;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.jspecify.annotations.Nullable;

/**
 * Takes a number, its cast to a column's type, and that column's description. It gives the cast, or
 * fails if that has wrapped around or turned into NULL. Our operators then reject the row, and
 * Flink's stop the job. It is public for Flink's generated code.
 */
public final class FitFunction extends ScalarFunction {
    public static final String NAME = "tidemark_fit";
    private static final long serialVersionUID = 1L;

    public @Nullable Object eval(@Nullable Object value, @Nullable Object cast, String column) {
        if (value instanceof Number given
                && !(cast instanceof Number kept
                        && isRounded(given.doubleValue(), kept.doubleValue()))) {
            throw new NonRecoverableException(
                    "overflow: %s does not fit column %s. Give that column a wider type."
                            .formatted(value, column));
        }
        return cast;
    }

    private static boolean isRounded(double given, double kept) {
        return Math.abs(given - kept) <= 1 + Math.ulp(kept);
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory types) {
        return TypeInference.newBuilder()
                .inputTypeStrategy(
                        InputTypeStrategies.sequence(
                                InputTypeStrategies.ANY,
                                InputTypeStrategies.ANY,
                                InputTypeStrategies.explicit(DataTypes.STRING())))
                .outputTypeStrategy(TypeStrategies.argument(1))
                .build();
    }
}
