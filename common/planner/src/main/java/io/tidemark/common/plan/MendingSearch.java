package io.tidemark.common.plan;

import static java.util.stream.Collectors.toSet;

import io.tidemark.common.compatibility.ApplicableRepairs;
import io.tidemark.common.connector.Provenance;
import io.tidemark.common.connector.SourceStamp;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.input.Ancestry;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.Healing;
import io.tidemark.common.state.JobPart;
import io.tidemark.common.state.Mending;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * Finds how a running job can mend some of its outputs. A mending deletes what the sources no
 * longer give, so it is refused where such rows may have been kept on purpose.
 */
record MendingSearch(JobContext job, OwnOutputs outputs, List<ScriptMirrors.Mirror> mirrors) {
    /** See {@link ScriptPlan#mendingOf}. */
    Optional<Mending> find(Set<String> wanted, Map<String, Boolean> tables) {
        Set<String> singles = new TreeSet<>(wanted);
        List<String> loads = new ArrayList<>();
        boolean hasExtraRows = tables.containsValue(true);
        if (hasExtraRows && job.settings().get(Settings.STALE_ROWS) == Settings.StaleRows.KEEP) {
            demandDeletesMeant("the setting '" + Settings.STALE_ROWS.key() + "'");
        }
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
            return Optional.of(withoutState(graph, hasExtraRows));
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
                .forEach(output -> demandSafe(output, hasExtraRows));
        return Optional.of(mending);
    }

    private List<String> loadsOf(ScriptMirrors.Mirror mirror, Map<String, Boolean> tables) {
        tables.forEach(
                (table, hasExtraRows) -> {
                    if (hasExtraRows) {
                        mirror.sink().keeperOf(table).ifPresent(this::demandDeletesMeant);
                    }
                });
        return mirror.source().tables().stream()
                .map(MirrorTable::name)
                .filter(tables::containsKey)
                .map(table -> mirror.sourceName() + "." + table)
                .toList();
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
    private Mending withoutState(StreamGraph graph, boolean hasExtraRows) {
        Healing healing =
                outputs.healsWithoutState() ? outputs.findHealing(warning -> {}) : Healing.NONE;
        Set<JobPart> comparable =
                outputs.all().stream()
                        .map(OwnOutputs.Stamped::output)
                        .filter(
                                output ->
                                        (healing.parts().contains(output.uid())
                                                        && !healing.doubtful()
                                                                .containsKey(output.uid()))
                                                || isEmpty(output))
                        .flatMap(output -> JobPart.of(output.uid()).stream())
                        .collect(toSet());
        for (JobPart output : ApplicableRepairs.outputsOf(graph)) {
            if (!comparable.contains(output)) {
                throw new NonRecoverableException(
                        "it would have to start without state, and then could not tell which rows of %s are its own and still due. Stop it, empty its targets, and start it without state."
                                .formatted(output));
            }
        }
        outputs.all().forEach(output -> demandSafe(output, hasExtraRows));
        return Mending.WITHOUT_STATE;
    }

    private static boolean isEmpty(OwnOutputs.Output output) {
        AtomicBoolean hasRows = new AtomicBoolean();
        ThrowingRunnable.unchecked(
                        () -> output.scanner().open().replay((kept, change) -> hasRows.set(true)))
                .run();
        return !hasRows.get();
    }

    private void demandSafe(OwnOutputs.Stamped stamped, boolean hasExtraRows) {
        OwnOutputs.Output output = stamped.output();
        if (!stamped.provenance().hasAllRows()) {
            throw new NonRecoverableException(
                    "a source of '%s' no longer gives every row. If it is a topic, start its writer with --resnapshot or --rebuild, which fills it again."
                            .formatted(output.shape().name()));
        }
        // It refuses an output that another job writes too.
        ThrowingRunnable.unchecked(() -> output.scanner().open()).run();
        Optional<Provenance.Found> now = stamped.provenance().find();
        now.map(Provenance.Found::keptBy).ifPresent(this::demandDeletesMeant);
        Set<SourceStamp> stored = output.stamps().get();
        if (stored.stream().anyMatch(SourceStamp::keeps)) {
            demandDeletesMeant("an option of an earlier run");
        } else if (hasExtraRows
                && (stored.isEmpty()
                        || !stored.stream().allMatch(old -> now.isPresent() && now.get().gave(old)))
                && !isEmpty(output)) {
            demandDeletesMeant("an earlier release, or a run over another source,");
        }
    }

    private void demandDeletesMeant(String keeper) {
        if (job.settings().get(Settings.STALE_ROWS) != Settings.StaleRows.DELETE) {
            throw new NonRecoverableException(
                    "that would replace rows which %s may have kept on purpose. To go by the source alone, add -D %s=delete."
                            .formatted(keeper, Settings.STALE_ROWS.key()));
        }
    }
}
