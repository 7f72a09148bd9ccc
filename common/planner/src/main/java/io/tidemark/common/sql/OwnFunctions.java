package io.tidemark.common.sql;

import static java.util.stream.Collectors.toSet;

import io.tidemark.common.script.LongLists;
import io.tidemark.common.syntax.TimeBucket;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.functions.FunctionDefinition;

/**
 * Gives SQL the functions {@code date_trunc}, {@code time_bucket} and those that our rewrites call,
 * unless the script declares its own.
 */
record OwnFunctions(ZoneId zone, Set<String> declared)
        implements org.apache.flink.table.module.Module {

    @Override
    public Set<String> listFunctions() {
        return Stream.of(
                        TimeBucket.DATE_TRUNC,
                        TimeBucket.TIME_BUCKET,
                        LongLists.FUNCTION,
                        FitFunction.NAME)
                .filter(name -> !declared.contains(name))
                .collect(toSet());
    }

    @Override
    public Optional<FunctionDefinition> getFunctionDefinition(String name) {
        String own = name.toLowerCase(Locale.ROOT);
        return listFunctions().contains(own)
                ? Optional.of(
                        switch (own) {
                            case LongLists.FUNCTION -> new InListFunction();
                            case FitFunction.NAME -> new FitFunction();
                            default -> new TimeBucketFunction(own, zone);
                        })
                : Optional.empty();
    }
}
