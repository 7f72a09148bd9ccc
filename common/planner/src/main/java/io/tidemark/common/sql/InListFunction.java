package io.tidemark.common.sql;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.script.LongLists;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/** Looks a value up in one of the {@link LongLists}. It is public for Flink's generated code. */
public final class InListFunction extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    private transient @Nullable Map<StringData, Set<Object>> lists;

    public @Nullable Boolean eval(@Nullable Object value, StringData... nameAndParts) {
        if (value == null) {
            return null;
        }
        if (lists == null) {
            lists = new HashMap<>();
        }
        Set<Object> list = lists.get(nameAndParts[0]);
        if (list == null) {
            list = decode(nameAndParts, value instanceof String);
            lists.put(nameAndParts[0], list);
        }
        return list.contains(value instanceof Number number ? canonical(number) : value);
    }

    /** One list may be asked for floating and for exact numbers. */
    private static Set<Object> decode(StringData[] nameAndParts, boolean ofTexts) {
        return LongLists.valuesOf(
                        Stream.of(nameAndParts).skip(1).map(Object::toString).collect(joining()))
                .<Object>flatMap(
                        text ->
                                ofTexts
                                        ? Stream.of(text)
                                        : Stream.of(
                                                canonical(Double.valueOf(text)),
                                                canonical(new BigDecimal(text))))
                .collect(toSet());
    }

    /**
     * Equal for equal exact numbers, and for equal floating ones. Adding zero turns -0.0 into 0.0.
     */
    private static Object canonical(Number number) {
        if (number instanceof Double) {
            return number.doubleValue() + 0.0;
        } else if (number instanceof Float) {
            // By its digits, so that 0.1 is found in a list that has 0.1.
            return Double.parseDouble(number.toString()) + 0.0;
        }
        return (number instanceof BigDecimal exact ? exact : BigDecimal.valueOf(number.longValue()))
                .stripTrailingZeros();
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory types) {
        return TypeInference.newBuilder()
                .inputTypeStrategy(
                        InputTypeStrategies.varyingSequence(
                                InputTypeStrategies.ANY,
                                InputTypeStrategies.explicit(
                                        DataTypes.STRING().bridgedTo(StringData.class))))
                .outputTypeStrategy(InListFunction::resultType)
                .build();
    }

    private static Optional<DataType> resultType(CallContext call) {
        LogicalType type = call.getArgumentDataTypes().get(0).getLogicalType();
        Optional<Boolean> ofNumbers =
                call.isArgumentLiteral(1)
                        ? call.getArgumentValue(1, String.class)
                                .map(name -> name.startsWith(LongLists.OF_NUMBERS))
                        : Optional.empty();
        if (ofNumbers
                .filter(
                        numbers ->
                                !type.is(
                                        numbers
                                                ? LogicalTypeFamily.NUMERIC
                                                : LogicalTypeFamily.CHARACTER_STRING))
                .isPresent()) {
            throw new ValidationException(
                    "a long IN list holds %s, and the value before it is %s. Cast that value."
                            .formatted(
                                    ofNumbers.orElseThrow() ? "numbers" : "texts",
                                    type.asSummaryString()));
        }
        return Optional.of(DataTypes.BOOLEAN());
    }
}
