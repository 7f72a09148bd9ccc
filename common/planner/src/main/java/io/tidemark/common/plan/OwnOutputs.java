package io.tidemark.common.plan;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.Provenance;
import io.tidemark.common.connector.SinkScanner;
import io.tidemark.common.connector.SourceStamp;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.input.Ancestry;
import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.input.SnapshotEndOperator;
import io.tidemark.common.reconcile.sink.ReconcileOperator;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.Token;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.sql.Query;
import io.tidemark.common.state.Healing;
import io.tidemark.common.state.JobPart;
import io.tidemark.common.state.RepairFlag;
import io.tidemark.common.state.StateSignature;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * The keyed outputs of a script that can record where their rows come from. At a start without
 * state, it finds those that this job has written from the same sources, whose stale rows may go.
 */
final class OwnOutputs {
    /**
     * One table of a topic or a database, and the queries that write it.
     *
     * @param rowWise whether its changes come from one input, through none of Flink's operators
     */
    record Output(
            String uid,
            TableShape shape,
            List<Query> queries,
            boolean rowWise,
            SinkScanner scanner,
            Supplier<Set<SourceStamp>> stamps) {
        boolean isBounded() {
            return queries.stream().allMatch(Query::isBounded);
        }
    }

    record Stamped(Output output, Ancestry ancestry, Provenance provenance) {}

    private final JobContext job;
    private final Script script;
    private final List<Stamped> all = new ArrayList<>();

    OwnOutputs(JobContext job, Script script) {
        this.job = job;
        this.script = script;
    }

    /** Empty if a start without state may not give the output all its rows. */
    Optional<Provenance> add(Output output) {
        List<Ancestry> known =
                output.queries().stream().flatMap(query -> query.ancestry().stream()).toList();
        if (known.size() < output.queries().size()) {
            return Optional.empty();
        }
        Ancestry ancestry = known.stream().reduce(Ancestry::and).orElseThrow();
        Provenance provenance =
                new Provenance(
                        writerOf(output),
                        List.copyOf(ancestry.tables().values()),
                        ancestry.keptBy(),
                        output.rowWise() ? flagsToRefill(ancestry) : null);
        all.add(new Stamped(output, ancestry, provenance));
        return Optional.of(provenance);
    }

    List<Stamped> all() {
        return List.copyOf(all);
    }

    /**
     * Runs that end may each load another part of a table, and then add up as those over files do.
     */
    private String writerOf(Output output) {
        String queries =
                !output.isBounded()
                        ? ""
                        : script.statements().stream()
                                .filter(
                                        statement ->
                                                statement.tokens().stream()
                                                        .anyMatch(token -> token.is("SELECT")))
                                .flatMap(statement -> statement.tokens().stream())
                                .map(Token::value)
                                .collect(joining(" "));
        return String.join("\0", job.name(), String.join(",", output.shape().keyNames()), queries);
    }

    private static String flagsToRefill(Ancestry ancestry) {
        return ancestry.streams().isEmpty()
                ? RepairFlag.RESNAPSHOT
                        + " "
                        + JobPart.of(ancestry.tables().keySet().iterator().next())
                                .orElseThrow()
                                .flagName()
                : RepairFlag.REBUILD + " " + String.join(",", ancestry.streams().values());
    }

    /** Has the output's rows compared with these, if this start heals it. */
    DataStream<Event> healed(Output output, DataStream<Event> changes) {
        if (!job.settings().repairs().heals(output.uid())) {
            return changes;
        }
        if (all.stream()
                .noneMatch(
                        stamped ->
                                stamped.output().equals(output)
                                        && stamped.ancestry()
                                                .uids()
                                                .allMatch(job.settings().repairs()::heals))) {
            throw StateSignature.refusal(
                    nameOf(output),
                    "it was being compared with other sources when the state was saved",
                    StateSignature.REMEDY);
        }
        List<ChangeInput> inputs =
                output.queries().stream()
                        .flatMap(query -> query.inputs().stream())
                        .distinct()
                        .map(ChangeInput.class::cast)
                        .toList();
        return ReconcileOperator.before(
                output.rowWise()
                        ? changes
                        : SnapshotEndOperator.after(changes, inputs, output.uid()),
                new TableShape(
                        output.shape().name(),
                        output.queries().get(0).rowType(),
                        output.shape().key()),
                output.scanner(),
                job.settings(),
                output.uid());
    }

    /** Whether the settings and flags let a start without state compare its outputs. */
    boolean healsWithoutState() {
        Settings settings = job.settings();
        return !settings.repairs().hasFlags()
                && settings.get(Settings.PREFLIGHT)
                && settings.get(Settings.STALE_ROWS) != Settings.StaleRows.KEEP;
    }

    /** Connects to the outputs, and to the sources of those that have a stamp. */
    Healing findHealing(Consumer<String> warnings) {
        Healing healing = Healing.ofParts();
        for (Stamped stamped : all) {
            Set<SourceStamp> stored = stamped.output().stamps().get();
            if (!stored.isEmpty()) {
                stamped.provenance()
                        .find()
                        .ifPresent(now -> decide(stamped, stored, now, healing, warnings));
            }
        }
        return healing;
    }

    private void decide(
            Stamped stamped,
            Set<SourceStamp> stored,
            Provenance.Found now,
            Healing healing,
            Consumer<String> warnings) {
        Output output = stamped.output();
        String start = "the job has no saved state, and " + nameOf(output);
        boolean otherDatabase =
                !output.isBounded()
                        && stored.stream()
                                .allMatch(
                                        old ->
                                                old.tables() == now.stamp().tables()
                                                        && !now.gave(old));
        if (otherDatabase && job.settings().get(Settings.STALE_ROWS) == Settings.StaleRows.AUTO) {
            throw new NonRecoverableException(
                    "%s holds its rows from another database than the one that it reads now, so none was deleted. Correct 'url'. If the new database is meant, start with -D %s=delete to replace those rows, or with -D %2$s=keep to add to them."
                            .formatted(start, Settings.STALE_ROWS.key()));
        } else if (!otherDatabase && !stored.stream().allMatch(now::gave)) {
            warnings.accept(
                    start
                            + " holds rows from another job, source or query. None of them is"
                            + " deleted.");
        } else if (!stamped.provenance().hasAllRows()) {
            warnings.accept(
                    start
                            + " may hold rows that are no longer due. None is deleted, since its"
                            + " source may not give every row.");
        } else {
            warnings.accept(
                    start
                            + " holds its earlier rows. It gets what differs, once the source has"
                            + " been read.");
            healing.parts().add(output.uid());
            stamped.ancestry().uids().forEach(healing.parts()::add);
            if (now.keptBy() != null || stored.stream().anyMatch(SourceStamp::keeps)) {
                healing.doubtful()
                        .put(
                                output.uid(),
                                Objects.requireNonNullElse(
                                        now.keptBy(), "an option of an earlier run"));
            }
        }
    }

    /**
     * Whether reading this table again, with some streams rebuilt, would delete only rows that came
     * from it.
     */
    boolean areAllFrom(String tableUid, List<String> rebuilt) {
        return all.stream()
                .filter(
                        stamped ->
                                stamped.output().rowWise()
                                        && rebuilt.containsAll(
                                                stamped.ancestry().streams().values())
                                        && stamped.ancestry().tables().containsKey(tableUid))
                .allMatch(OwnOutputs::holdsOnlyDueRows);
    }

    private static boolean holdsOnlyDueRows(Stamped stamped) {
        Set<SourceStamp> stored = stamped.output().stamps().get();
        Provenance.Found now = stamped.provenance().find().orElse(null);
        return now != null
                && now.keptBy() == null
                && !stored.isEmpty()
                && stored.stream().allMatch(old -> now.gave(old) && !old.keeps());
    }

    private static String nameOf(Output output) {
        return JobPart.of(output.uid()).orElseThrow().toString();
    }
}
