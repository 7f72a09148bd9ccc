package io.tidemark.common.sql;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.runtime.RangeChecks;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.table.data.DecimalDataUtils;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedClass;
import org.apache.flink.table.runtime.generated.GeneratedOperator;
import org.apache.flink.table.runtime.operators.CodeGenOperatorFactory;

/**
 * Makes an overflow in an expression fail, as it does in a database. Flink wraps an integer around
 * and turns a decimal into NULL, and has no setting against that. So the checks go into the code
 * that it has generated, where each operation is one assignment, as in {@code result$3 = (int)
 * (field$1 * field$2);}. {@code PlannerAssumptionsTest} fails if a new Flink writes these in
 * another way.
 */
public final class OverflowChecks {
    private static final Map<String, Integer> BITS =
            Map.of("byte", Byte.SIZE, "short", Short.SIZE, "int", Integer.SIZE, "long", Long.SIZE);
    private static final Map<String, String> OPERATIONS =
            Map.of("+", "addExact", "-", "subtractExact", "*", "multiplyExact");
    private static final String FIT = RangeChecks.class.getName() + ".fit";
    private static final String DECIMALS = Pattern.quote(DecimalDataUtils.class.getName() + ".");
    private static final String TYPE = "\\((byte|short|int|long)\\)";

    /** A variable or a literal, perhaps cast: {@code ((long)(((int) -5)))}. */
    private static final String OPERAND = "([\\w$()]+(?: -?\\d+L?\\)+)?)";

    private static final Pattern INTEGER_OPERATION =
            assignment(TYPE + " \\(" + OPERAND + " ([-+*]) " + OPERAND + "\\)");
    private static final Pattern INTEGER_CAST =
            assignment(
                    "\\(" + TYPE + "\\((?:" + DECIMALS + "castToIntegral)?(\\(?[\\w$]+\\)?)\\)\\)");
    private static final Pattern DECIMAL_OPERATION =
            assignment(DECIMALS + "(?:add|subtract|multiply|divide)\\(.*\\)");
    private static final Pattern DECIMAL_CAST =
            assignment(DECIMALS + "(?:castFrom|castToDecimal)\\(.*\\)");

    private OverflowChecks() {}

    private static Pattern assignment(String value) {
        return Pattern.compile("(?<=\\bresult\\$\\d{1,9} = )" + value + "(?=;)");
    }

    /** Returns the query's {@code program} with the checks added. */
    public static RowProgram addTo(RowProgram program, Query query) {
        // The code of a TRY_CAST between numbers is that of a CAST, and it must not fail.
        boolean casts = query.descriptions().noneMatch(calc -> calc.contains("TRY_CAST("));
        return new RowProgram(
                program.calcs().stream().map(calc -> addTo(calc, casts)).toList(),
                program.resultType());
    }

    private static StreamOperatorFactory<RowData> addTo(
            StreamOperatorFactory<RowData> calc, boolean casts) {
        GeneratedClass<?> plain = ((CodeGenOperatorFactory<RowData>) calc).getGeneratedClass();
        String code = replace(plain.getCode(), INTEGER_OPERATION, OverflowChecks::operation);
        code = replace(code, DECIMAL_OPERATION, OverflowChecks::decimal);
        if (casts) {
            code = replace(code, INTEGER_CAST, cast -> integer(cast.group(1), cast.group(2)));
            code = replace(code, DECIMAL_CAST, OverflowChecks::decimal);
        }
        return code.equals(plain.getCode())
                ? calc
                : new CodeGenOperatorFactory<>(
                        new GeneratedOperator<StreamOperator<RowData>>(
                                plain.getClassName(),
                                code,
                                plain.getReferences(),
                                new Configuration()));
    }

    private static String replace(
            String code, Pattern plain, Function<MatchResult, String> checked) {
        return plain.matcher(code)
                .replaceAll(found -> Matcher.quoteReplacement(checked.apply(found)));
    }

    private static String operation(MatchResult plain) {
        return integer(
                plain.group(1),
                "java.lang.Math.%s((long) %s, (long) %s)"
                        .formatted(OPERATIONS.get(plain.group(3)), plain.group(2), plain.group(4)));
    }

    private static String integer(String type, String value) {
        return "(%s) %s(%s, %s)".formatted(type, FIT, value, requireNonNull(BITS.get(type)));
    }

    private static String decimal(MatchResult plain) {
        return FIT + "(" + plain.group() + ")";
    }
}
