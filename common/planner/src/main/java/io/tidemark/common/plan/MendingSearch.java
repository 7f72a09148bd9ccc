package io.tidemark.common.plan;

import static java.util.stream.Collectors.toSet;

import io.tidemark.common.compatibility.ApplicableRepairs;
import io.tidemark.common.connector.Provenance;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.input.Ancestry;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.JobPart;
import io.tidemark.common.state.Mending;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.function.FunctionUtils;

/**
 * Finds how a running job can mend some of its outputs. A mending deletes what the sources no
 * longer give, so it is refused where such rows may have been kept on purpose.
 */
record MendingSearch(JobContext job, OwnOutputs outputs, List<ScriptMirrors.Mirror> mirrors) {
    /** See {@link ScriptPlan#mendingOf}. */
    Optional<Mending> find(Set<String> wanted, Map<String, Boolean> tables) {
        Set<String> singles = new TreeSet<>(wanted);
        List<String> loads = new ArrayList<>();
        for (ScriptMirrors.Mirror mirror : mirrors) {
            if (singles.remove(mirror.sink().footprint().endpoints().get(0).declared())) {
                loads.addAll(loadsOf(mirror, tables));
            }
        }
        StreamGraph graph = job.environment().getStreamGraph(false);
        Optional<Mending> flags =
                singles.isEmpty()
                        ? Optional.of(new Mending(List.of(), List.of()))
                        : ApplicableRepairs.toReplace(singles, graph, job.settings().repairs());
        if (flags.isEmpty()) {
            return Optional.of(withoutState(graph));
        }
        Mending mending =
                new Mending(
                        Stream.concat(loads.stream(), flags.get().tables().stream()).toList(),
                        flags.get().streams());
        if (mending.dropsState()) {
            return Optional.empty();
        }
        mending.streams().stream()
                .filter(stream -> !job.settings().repairs().allowsImpliedRebuild(stream))
                .findFirst()
                .ifPresent(stream -> demandDeletesMeant("an option of stream '" + stream + "'"));
        outputs.all().stream()
                .filter(output -> replaces(mending, output.ancestry()))
                .forEach(this::demandSafe);
        return Optional.of(mending);
    }

    private List<String> loadsOf(ScriptMirrors.Mirror mirror, Map<String, Boolean> tables) {
        List<String> loads = new ArrayList<>();
        for (MirrorTable table : mirror.source().tables()) {
            Boolean hasExtraRows = tables.get(table.name());
            if (hasExtraRows != null) {
                if (hasExtraRows && table.load().purged()) {
                    demandDeletesMeant("a dropped partition of table '" + table.name() + "'");
                }
                loads.add(mirror.sourceName() + "." + table.name());
            }
        }
        return loads;
    }

    private static boolean replaces(Mending mending, Ancestry ancestry) {
        return ancestry.streams().isEmpty()
                ? ancestry.tables().keySet().stream()
                        .anyMatch(
                                uid ->
                                        mending.tables()
                                                .contains(JobPart.of(uid).orElseThrow().flagName()))
                : !Collections.disjoint(ancestry.streams().values(), mending.streams());
    }

    /**
     * Flink's own operators cannot be rebuilt, but a start without state compares their results.
     */
    private Mending withoutState(StreamGraph graph) {
        Set<JobPart> comparable =
                outputs.all().stream()
                        .flatMap(output -> JobPart.of(output.output().uid()).stream())
                        .collect(toSet());
        for (JobPart output : ApplicableRepairs.outputsOf(graph)) {
            if (!comparable.contains(output)) {
                throw new NonRecoverableException(
                        "it would have to start without state, and then could not tell which rows %s has already. Stop it, empty its targets, and start it without state."
                                .formatted(output));
            }
        }
        if (!outputs.findHealing(warning -> {}).doubtful().isEmpty()) {
            throw new NonRecoverableException(
                    "it would have to start without state, and its targets may hold rows that were kept on purpose. Stop it, and start it without state and with '%s' set."
                            .formatted(Settings.STALE_ROWS.key()));
        }
        outputs.all().forEach(this::demandSafe);
        return Mending.WITHOUT_STATE;
    }

    private void demandSafe(OwnOutputs.Stamped output) {
        if (!output.provenance().hasAllRows()) {
            throw new NonRecoverableException(
                    "a source of '%s' no longer gives every row. If it is a topic, start its writer with --resnapshot or --rebuild, which fills it again."
                            .formatted(output.output().shape().name()));
        }
        output.provenance()
                .find()
                .map(Provenance.Found::keptBy)
                .ifPresent(this::demandDeletesMeant);
        // It refuses an output that another job writes too.
        var unused = FunctionUtils.uncheckedSupplier(output.output().scanner()::open).get();
    }

    private void demandDeletesMeant(String keeper) {
        if (job.settings().get(Settings.STALE_ROWS) != Settings.StaleRows.DELETE) {
            throw new NonRecoverableException(
                    "that would replace rows which %s may have kept on purpose. To go by the source alone, add -D %s=delete."
                            .formatted(keeper, Settings.STALE_ROWS.key()));
        }
    }
}
