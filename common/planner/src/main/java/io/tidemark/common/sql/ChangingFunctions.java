package io.tidemark.common.sql;

import static java.util.stream.Collectors.toSet;

import io.tidemark.common.input.ChangeInput;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;

/** Finds the functions in a plan that may give another value when a row is taken back. */
final class ChangingFunctions {
    /** Lacks PROCTIME(), which only marks a lookup join. PROCTIME_MATERIALIZE reads its value. */
    private static final Pattern CALL =
            Pattern.compile(
                    "\\b(RAND|RAND_INTEGER|UUID|NOW|PROCTIME_MATERIALIZE|LOCALTIME|LOCALTIMESTAMP|CURRENT_(DATE|TIME|TIMESTAMP|ROW_TIMESTAMP))(?=\\()|UNIX_TIMESTAMP(?=\\(\\))");

    private ChangingFunctions() {}

    static Optional<String> anyIn(Transformation<?> plan) {
        return firstIn(
                plan.getTransitivePredecessors().stream().map(PlannedOperators::withoutLiterals));
    }

    /**
     * One that would leave a wrong row in the state of Flink's operators, or in their result. It is
     * harmless only in what is selected after the last of them.
     */
    static Optional<String> aheadOfStateIn(Transformation<?> plan) {
        Set<Transformation<?>> ahead =
                plan.getTransitivePredecessors().stream()
                        .filter(PartitionTransformation.class::isInstance)
                        .flatMap(shuffle -> shuffle.getTransitivePredecessors().stream())
                        .collect(toSet());
        return firstIn(
                plan.getTransitivePredecessors().stream()
                        .filter(operator -> !ahead.isEmpty() && followsChanges(operator))
                        .map(
                                operator ->
                                        PlannedOperators.isCalc(operator)
                                                        && !ahead.contains(operator)
                                                ? filterOf(operator)
                                                : PlannedOperators.withoutLiterals(operator)));
    }

    /** One that gives a row which is taken back another value than it had. */
    static Optional<String> behindChangesIn(Transformation<?> plan) {
        return firstIn(
                plan.getTransitivePredecessors().stream()
                        .filter(ChangingFunctions::followsChanges)
                        .map(PlannedOperators::withoutLiterals));
    }

    private static String filterOf(Transformation<?> calc) {
        String text = PlannedOperators.withoutLiterals(calc);
        int start = text.indexOf(", where=");
        return start < 0 ? "" : text.substring(start);
    }

    private static boolean followsChanges(Transformation<?> operator) {
        return operator.getTransitivePredecessors().stream()
                .anyMatch(
                        earlier ->
                                earlier instanceof PlaceholderSource source
                                        && source.input instanceof ChangeInput
                                        && !source.input.insertOnly());
    }

    private static Optional<String> firstIn(Stream<String> texts) {
        return texts.flatMap(text -> CALL.matcher(text).results())
                .map(MatchResult::group)
                .findFirst();
    }
}
