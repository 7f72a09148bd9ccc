package io.tidemark.common.syntax;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A call of Flink's table function {@code TUMBLE}, {@code HOP} or {@code SESSION}.
 *
 * @param table a name with its dots, or a subquery in its brackets
 * @param partitionBy that of a session
 */
public record WindowFunction(
        Token name,
        List<Token> table,
        List<List<Token>> partitionBy,
        Token time,
        WindowClause window) {
    private static final Map<String, List<String>> PARAMETERS =
            Map.of(
                    "TUMBLE", List.of("DATA", "TIMECOL", "SIZE", "OFFSET"),
                    "HOP", List.of("DATA", "TIMECOL", "SLIDE", "SIZE", "OFFSET"),
                    "SESSION", List.of("DATA", "TIMECOL", "GAP"));

    static boolean isAt(TokenCursor cursor) {
        return PARAMETERS.keySet().stream()
                .anyMatch(name -> cursor.sees(name, "(") || cursor.sees("TABLE", "(", name, "("));
    }

    static WindowFunction read(TokenCursor cursor) {
        GroupedQuery.TimedTable input = inputAt(cursor.copy());
        boolean wrapped = cursor.accept("TABLE", "(");
        Token name = cursor.next();
        Map<String, List<Token>> arguments = named(name, cursor.arguments());
        if (wrapped) {
            cursor.expect(")");
        }
        TokenCursor data = new TokenCursor(required(name, arguments, "DATA"));
        data.until(at -> at.sees("PARTITION", "BY"));
        List<List<Token>> partitionBy =
                !data.accept("PARTITION", "BY")
                        ? List.of()
                        : data.sees("(") ? data.arguments() : data.expressions(at -> false);
        return new WindowFunction(
                name, input.table(), partitionBy, input.time(), windowOf(name, arguments));
    }

    static GroupedQuery.TimedTable inputAt(TokenCursor cursor) {
        cursor.accept("TABLE", "(");
        Token name = cursor.next();
        Map<String, List<Token>> arguments = named(name, cursor.arguments());
        TokenCursor data = new TokenCursor(required(name, arguments, "DATA"));
        data.accept("TABLE");
        TokenCursor descriptor = new TokenCursor(required(name, arguments, "TIMECOL"));
        descriptor.expect("DESCRIPTOR");
        descriptor.expect("(");
        return new GroupedQuery.TimedTable(
                data.sees("(")
                        ? data.bracketed()
                        : Token.concat(data.path("a table"), data.hints()),
                descriptor.identifier("the event time's column").asName());
    }

    private static Map<String, List<Token>> named(Token function, List<List<Token>> written) {
        List<String> parameters = requireNonNull(PARAMETERS.get(function.upperCase()));
        Map<String, List<Token>> arguments = new HashMap<>();
        for (List<Token> argument : written) {
            if (function.is("SESSION") && arguments.size() == 1 && argument.size() == 1) {
                throw argument.get(0)
                        .error(
                                "put the columns of PARTITION BY in brackets, as in PARTITION BY"
                                        + " (a, b).");
            }
            boolean hasName =
                    argument.size() > 3 && argument.get(1).is("=") && argument.get(2).is(">");
            if (!hasName && arguments.size() == parameters.size()) {
                throw argument.get(0)
                        .error(
                                "%s takes %s, and no more."
                                        .formatted(
                                                function.upperCase(),
                                                String.join(", ", parameters)));
            }
            arguments.put(
                    hasName ? argument.get(0).upperCase() : parameters.get(arguments.size()),
                    argument.subList(hasName ? 3 : 0, argument.size()));
        }
        return arguments;
    }

    private static List<Token> required(
            Token function, Map<String, List<Token>> arguments, String parameter) {
        List<Token> argument = arguments.get(parameter);
        if (argument == null) {
            throw function.error(
                    "%s lacks its %s. It takes %s."
                            .formatted(
                                    function.upperCase(),
                                    parameter,
                                    String.join(
                                            ", ",
                                            requireNonNull(PARAMETERS.get(function.upperCase())))));
        }
        return argument;
    }

    private static WindowClause windowOf(Token function, Map<String, List<Token>> arguments) {
        if (function.is("SESSION")) {
            return new WindowClause.Session(positiveMs(required(function, arguments, "GAP")));
        }
        long sizeMs = positiveMs(required(function, arguments, "SIZE"));
        long stepMs =
                function.is("HOP") ? positiveMs(required(function, arguments, "SLIDE")) : sizeMs;
        WindowParser.checkStep(function, sizeMs, stepMs);
        long offsetMs =
                arguments.containsKey("OFFSET")
                        ? Math.floorMod(msOf(required(function, arguments, "OFFSET")), stepMs)
                        : 0;
        return new WindowClause.Interval(
                IntervalLength.ofMs(sizeMs),
                IntervalLength.ofMs(offsetMs),
                IntervalLength.ofMs(stepMs),
                null);
    }

    private static long positiveMs(List<Token> interval) {
        long ms = msOf(interval);
        if (ms <= 0) {
            throw interval.get(0)
                    .error("this time must be above zero. Write, say, INTERVAL '10' MINUTE.");
        }
        return ms;
    }

    private static long msOf(List<Token> interval) {
        Matcher number =
                Pattern.compile("(-?\\d{1,9}(?:\\.\\d{1,3})?)(.*)")
                        .matcher(
                                TimeBucket.textOf(
                                                interval.stream()
                                                        .filter(token -> !token.is("-"))
                                                        .toList())
                                        .orElse(""));
        Optional<IntervalLength> unit =
                number.matches() ? TimeBucket.lengthOf("1" + number.group(2)) : Optional.empty();
        if (unit.isEmpty() || unit.get().months() > 0) {
            throw interval.get(0)
                    .error(
                            "expected one length of time in seconds, minutes, hours or days, as in"
                                + " INTERVAL '10' MINUTE. For months, group by date_trunc('month',"
                                + " ts).");
        }
        long ms =
                new BigDecimal(number.group(1))
                        .multiply(BigDecimal.valueOf(unit.get().fixedMs()))
                        .longValue();
        return Token.occurIn(interval, "-") ? -ms : ms;
    }
}
