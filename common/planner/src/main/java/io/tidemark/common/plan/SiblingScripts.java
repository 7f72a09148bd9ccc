package io.tidemark.common.plan;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.changelog.InMemoryTopic;
import io.tidemark.common.changelog.kafka.TableMeta;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.settings.JobConfiguration;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.ImpliedRebuild;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The scripts that one command was given. A reader of a connected topic takes its columns from the
 * script that writes it, so a pipeline can be checked and started before any of it has run.
 */
public final class SiblingScripts {
    /** For a script that is alone. */
    public static final SiblingScripts NONE =
            new SiblingScripts(
                    List.of(),
                    script -> {
                        throw new IllegalStateException("There is no script.");
                    },
                    new Configuration());

    private final List<Script> scripts;
    private final Function<Script, Settings> settings;
    private final Configuration cluster;

    /** By each script's file. A script that is being planned has written nothing yet. */
    private final Map<String, Supplier<List<InMemoryTopic.Place>>> written = new HashMap<>();

    public SiblingScripts(
            List<Script> scripts, Function<Script, Settings> settings, Configuration cluster) {
        this.scripts = scripts;
        this.settings = settings;
        this.cluster = cluster;
    }

    /** Saves planning it once more for its readers. */
    void note(Script script, Supplier<List<InMemoryTopic.Place>> places) {
        if (scripts.stream().anyMatch(known -> known.file().equals(script.file()))) {
            written.put(script.file(), places);
        }
    }

    /** The tables that the scripts other than this reader write to a topic. */
    List<TableMeta> tablesOf(String topic, Script reader) {
        return scripts.stream()
                .filter(script -> !script.file().equals(reader.file()) && mayWrite(script, topic))
                .flatMap(script -> placesOf(script).stream())
                .filter(place -> place.topic().equals(topic))
                .map(place -> TableMeta.of(place.table(), place.nativeTypes()))
                .distinct()
                .toList();
    }

    private List<InMemoryTopic.Place> placesOf(Script script) {
        if (written.putIfAbsent(script.file(), List::of) == null) {
            try {
                plan(script, settings.apply(script));
            } catch (RuntimeException e) {
                written.remove(script.file());
                throw e;
            }
        }
        return requireNonNull(written.get(script.file())).get();
    }

    private void plan(Script script, Settings own) {
        try {
            var unused =
                    ScriptPlan.firstPass(
                            script,
                            own,
                            new StreamExecutionEnvironment(JobConfiguration.of(cluster, own)),
                            ScriptTables.Inputs.AS_DECLARED,
                            this);
        } catch (ImpliedRebuild flagsHaveGrown) {
            plan(script, own);
        }
    }

    /** Whether it names the topic in an option, or where a statement names what it writes. */
    private static boolean mayWrite(Script script, String topic) {
        Set<String> targets = new HashSet<>();
        Set<String> withThatOption = new HashSet<>();
        for (SqlStatement statement : script.statements()) {
            for (TokenCursor cursor = statement.cursor(); !cursor.atEnd(); cursor.next()) {
                TokenCursor ahead = cursor.copy();
                boolean declares =
                        ahead.accept("CREATE", "TABLE")
                                || ahead.accept("CREATE", "TEMPORARY", "TABLE");
                if (declares || ahead.accept("INTO") || ahead.accept("CREATE", "TOPIC")) {
                    ahead.accept("IF", "NOT", "EXISTS");
                    String name = lastNameAt(ahead);
                    if (topic.equals(statement.options().get("topic"))) {
                        withThatOption.add(name);
                    }
                    if (!declares || Token.occurIn(statement.tokens(), "SELECT")) {
                        targets.add(name);
                    }
                }
            }
        }
        return targets.contains(topic) || !Collections.disjoint(targets, withThatOption);
    }

    private static String lastNameAt(TokenCursor cursor) {
        String name = "";
        do {
            name = cursor.atEnd() ? name : cursor.next().value();
        } while (cursor.accept("."));
        return name;
    }
}
