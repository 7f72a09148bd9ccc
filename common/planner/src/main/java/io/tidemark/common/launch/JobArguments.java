package io.tidemark.common.launch;

import io.tidemark.common.error.ScriptException;
import io.tidemark.common.script.Script;
import io.tidemark.common.state.RepairFlag;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of a job jar, with the script that they name.
 *
 * @param running in an upgrade, the submission of the job that is being replaced
 * @param siblings the scripts that are submitted with it
 */
record JobArguments(
        String file,
        String text,
        Map<String, String> definitions,
        @Nullable Submission submission,
        @Nullable Submission running,
        List<Submission> siblings) {
    private static final String USAGE =
            "Usage: flink run JAR SCRIPT [-D KEY=VALUE]... [--rebuild STREAM]... [--from-now"
                    + " NAME]... [--resnapshot TABLE]...";

    static JobArguments parse(String... args) {
        if (args.length >= 2 && args[0].equals(Submission.OPTION)) {
            boolean upgrades = args.length > 2 && !args[2].equals(Submission.SIBLINGS);
            Submission sent = Submission.fromJson(args[1]);
            return new JobArguments(
                    sent.file(),
                    sent.text(),
                    sent.definitions(),
                    sent,
                    upgrades ? Submission.fromJson(args[2]) : null,
                    Stream.of(args).skip(3).map(Submission::fromJson).toList());
        }
        Map<String, String> definitions = new LinkedHashMap<>();
        List<String> scripts = new ArrayList<>();
        for (Iterator<String> rest = List.of(args).iterator(); rest.hasNext(); ) {
            String argument = rest.next();
            String[] named = argument.split("=", 2);
            Optional<RepairFlag> flag = RepairFlag.spelt(named[0]);
            if (flag.isPresent()) {
                if (named.length == 1 && !rest.hasNext()) {
                    throw new ScriptException(argument + " takes a name. " + USAGE);
                }
                flag.get().addTo(definitions, named.length == 2 ? named[1] : rest.next());
                continue;
            }
            if (!argument.startsWith("-D")) {
                scripts.add(argument);
                continue;
            }
            String definition =
                    argument.equals("-D") && rest.hasNext() ? rest.next() : argument.substring(2);
            int equals = definition.indexOf('=');
            if (equals < 1) {
                throw new ScriptException("-D takes KEY=VALUE. " + USAGE);
            }
            definitions.put(definition.substring(0, equals), definition.substring(equals + 1));
        }
        if (scripts.size() != 1) {
            throw new ScriptException("Name exactly one script. " + USAGE);
        }
        return new JobArguments(
                scripts.get(0),
                Script.textOf(Path.of(scripts.get(0))),
                definitions,
                null,
                null,
                List.of());
    }

    static JobArguments of(Submission sent) {
        return new JobArguments(
                sent.file(), sent.text(), sent.definitions(), sent, null, List.of());
    }
}
