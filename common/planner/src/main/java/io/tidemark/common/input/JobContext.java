package io.tidemark.common.input;

import io.tidemark.common.change.Event;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.PreflightCheck;
import io.tidemark.common.error.Position;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.settings.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** What all statements of a script add to: one Flink job, its rejects and its checks. */
public final class JobContext {
    private final StreamExecutionEnvironment environment;
    private final Settings settings;
    private final Rejects rejects = new Rejects();
    private final List<PreflightCheck> preflights = new ArrayList<>();

    private final Map<String, ChangeSource> sources = new TreeMap<>();
    private final List<String> warnings = new ArrayList<>();
    private final Map<Transformation<?>, List<Tolerance>> tolerances = new HashMap<>();
    private final Map<String, Integer> uidCounts = new HashMap<>();

    public JobContext(StreamExecutionEnvironment environment, Settings settings) {
        this.environment = environment;
        this.settings = settings;
    }

    /**
     * The prefix of the uids of one piece of the job, such as {@code stream:hourly}. Savepoints
     * find state by it, so it follows from names alone, and not from the statements' order.
     */
    public String uid(String kind, String name) {
        String uid = kind + ":" + name;
        int count = uidCounts.merge(uid, 1, Integer::sum);
        return count == 1 ? uid : uid + "#" + count;
    }

    public StreamExecutionEnvironment environment() {
        return environment;
    }

    public Settings settings() {
        return settings;
    }

    public String name() {
        return settings.name();
    }

    public Rejects rejects() {
        return rejects;
    }

    public void addPreflight(PreflightCheck preflight) {
        preflights.add(preflight);
    }

    public List<Footprint> footprints() {
        return preflights.stream().flatMap(check -> check.footprint().stream()).toList();
    }

    public void addSource(String uid, ChangeSource source) {
        sources.put(uid, source);
        addPreflight(source);
    }

    /** The sources of our connectors that the job reads, by their tables' uids. */
    public Map<String, ChangeSource> sources() {
        return Collections.unmodifiableMap(sources);
    }

    public List<PreflightCheck> preflights() {
        return List.copyOf(preflights);
    }

    /** Records tolerances that apply to every result that is computed from these changes. */
    public void allow(DataStream<Event> changes, List<Tolerance> found) {
        tolerances.put(changes.getTransformation(), found);
    }

    public List<Tolerance> tolerancesOf(Transformation<?> operator) {
        return tolerances.getOrDefault(operator, List.of());
    }

    public void warn(Position position, String warning) {
        warnings.add(position + ": " + warning);
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }
}
