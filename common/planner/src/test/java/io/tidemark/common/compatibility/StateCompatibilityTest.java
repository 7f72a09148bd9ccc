package io.tidemark.common.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.normalize.HistoryOperator;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.ReconcileStage;
import io.tidemark.common.state.RepairFlag;
import io.tidemark.common.state.RepairRequests;
import io.tidemark.common.state.SourceLocation;
import io.tidemark.common.state.StateSignature;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/**
 * What an edit does to state, on job graphs that have only the uids and signatures of real ones.
 */
class StateCompatibilityTest {
    /** Table m with a key index, stream s over it, and sink t behind that. */
    private static Job summing(String window, String... flags) {
        return new Job(flags)
                .table("m", "in").index("m").stream("s", "m", window).sink("t", "s", "t");
    }

    @Test
    void anUneditedJobKeepsEverythingAndWarnsOfNothing() {
        StateCompatibility result = summing("10s").after(summing("10s"));

        result.demandFit();
        assertThat(result.lines())
                .containsExactly("kept     table 'm'", "kept     stream 's'", "kept     sink 't'");
        assertThat(result.changes()).isEmpty();
        assertThat(result.leavesState()).isFalse();
    }

    @Test
    void anEditedWindowIsRefusedWithTheFlagsThatWouldWork() {
        StateCompatibility result = summing("20s").after(summing("10s"));

        assertThat(result.refuses()).isTrue();
        assertThatThrownBy(result::demandFit)
                .isInstanceOf(NonRecoverableException.class)
                .hasMessage(
                        "the saved state of stream 's' does not fit this script: the window was"
                            + " [10s] and is now [20s]. Undo the edit; or add --rebuild s to"
                            + " compute the stream again from its table, or --from-now s to start"
                            + " it empty.");
    }

    @Test
    void aFlagLetsAnEditPassOnce() {
        assertThat(summing("20s", "--rebuild", "s").after(summing("10s")).changes())
                .containsExactly("table 'm' is read again", "stream 's' is rebuilt");
        assertThat(summing("20s", "--from-now", "s").after(summing("10s")).changes())
                .containsExactly("stream 's' starts empty");

        assertThat(
                        summing("20s", "--rebuild", "s")
                                .after(summing("10s", "--rebuild", "s"))
                                .refuses())
                .isTrue();
        assertThat(
                        summing("20s", "--rebuild", "s@2")
                                .after(summing("10s", "--rebuild", "s"))
                                .refuses())
                .isFalse();
    }

    @Test
    void aStreamDoesNotStartEmptyAheadOfOneThatWouldCountItsResultsTwice() {
        Job old = summing("10s").stream("up", "s", "1h");

        assertThat(summing("20s", "--from-now", "s").stream("up", "s", "1h").after(old).lines())
                .contains(
                        "refused  stream 's': stream 'up' would count some of its results twice."
                                + " Add --from-now up.");
        assertThat(
                        summing("20s", "--from-now", "s,up").stream("up", "s", "1h")
                                .after(old)
                                .changes())
                .containsExactly("stream 's' starts empty", "stream 'up' starts empty");
    }

    @Test
    void anAddedPartGetsEarlierRowsFromAKeyIndexButNotFromAStream() {
        assertThat(summing("10s").sink("u", "m", "u").after(summing("10s")).changes())
                .containsExactly("the edit has added sink 'u': first gets the table's rows");
        assertThat(summing("10s").sink("u", "s", "u").after(summing("10s")).lines())
                .contains(
                        "refused  sink 'u': it is added, and stream 's' does not keep the earlier"
                                + " rows. Add --rebuild s to get them again, or --from-now u to do"
                                + " without them.");
        assertThat(
                        summing("10s", "--from-now", "u")
                                .sink("u", "s", "u")
                                .after(summing("10s"))
                                .changes())
                .containsExactly(
                        "the edit has added sink 'u': sees only the changes that come next");
    }

    @Test
    void aDroppedPartLeavesItsStateBehind() {
        StateCompatibility result =
                new Job()
                        .table("m", "in")
                        .sink("u", "m", "u")
                        .after(summing("10s").sink("u", "m", "u"));

        assertThat(result.lines())
                .containsExactly(
                        "kept     table 'm'",
                        "kept     sink 'u'",
                        "dropped  stream 's'",
                        "dropped  sink 't'");
        assertThat(result.leavesState()).isTrue();
    }

    @Test
    void aRenamedTableIsRefusedButOneThatReadsElsewhereIsNot() {
        Job old = new Job().table("m", "in");

        assertThat(new Job().table("n", "in").after(old).lines())
                .contains(
                        "refused  table 'm': table 'n' takes its place, and would repeat what it"
                                + " has done");
        assertThat(new Job().table("n", "other").after(old).refuses()).isFalse();
    }

    @Test
    void aPartMayNeitherGainNorLoseAStatefulSqlOperator() {
        assertThat(summing("10s").groupBy("t").after(summing("10s")).lines())
                .contains(
                        "refused  sink 't': its plan has gained the operator sink:t/group, which"
                                + " would lack the earlier rows");
        assertThat(summing("10s").after(summing("10s").groupBy("t")).lines())
                .contains("refused  sink 't': its plan no longer has the operator sink:t/group");
    }

    @Test
    void aReconciliationMayBeDroppedOnlyOnceItIsDone() {
        for (ReconcileStage stage : ReconcileStage.values()) {
            List<SavedOperator> saved = new ArrayList<>(summing("10s").saved());
            saved.add(
                    new SavedOperator(
                            new OperatorID(),
                            "sink:t/reconcile",
                            true,
                            Map.of("stage", stage.name())));

            assertThat(summing("10s").after(saved).refuses())
                    .as("%s", stage)
                    .isEqualTo(stage != ReconcileStage.DONE);
        }
    }

    @Test
    void aKeyIndexIsNotDroppedWhileItsTableIsReadAgain() {
        Job plain = new Job().table("m", "in");
        List<SavedOperator> saved = new ArrayList<>(plain.saved());
        saved.add(
                new SavedOperator(
                        new OperatorID(), "table:m/key-index", true, Map.of("stage", "GATHERING")));

        assertThatThrownBy(plain.after(saved)::demandFit)
                .hasMessageContainingAll("table 'm'", "were being replaced");
    }

    @Test
    void theStateOfAnotherJobIsRefusedAsAWhole() {
        SavedOperator named =
                new SavedOperator(
                        new OperatorID(), "table:m/clock", true, Map.of("job-name", "other"));
        SavedOperator unsigned =
                new SavedOperator(new OperatorID(), "table:x/source", true, Map.of());

        assertThat(summing("10s").after(List.of(named)).lines())
                .containsExactly("refused  the job: tidemark.name was [other] and is now [job]");
        assertThat(summing("10s").after(List.of(unsigned)).lines())
                .containsExactly(
                        "refused  the job: it holds the state of table:x/source, which the script"
                                + " does not have");
    }

    private static final class Job {
        private final StreamExecutionEnvironment environment = new StreamExecutionEnvironment();
        private final Map<String, DataStream<Long>> outputs = new HashMap<>();
        private final RepairRequests repairs;

        /** Takes no flag, or one with its value. */
        Job(String... flag) {
            Map<String, String> definitions = new HashMap<>();
            if (flag.length > 0) {
                RepairFlag.spelt(flag[0]).orElseThrow().addTo(definitions, flag[1]);
            }
            repairs = new RepairRequests(definitions);
        }

        private static StateSignature signature() {
            return new StateSignature("", "job");
        }

        private Job add(String name, DataStream<Long> input, String uid, StateSignature signature) {
            repairs.noteStartingOver(uid, true);
            outputs.put(name, new Signed(signature).after(input, uid, Types.LONG));
            return this;
        }

        Job table(String name, String topic) {
            return add(
                    name,
                    environment.fromSequence(0, 0).uid("table:" + name + "/source"),
                    "table:" + name + "/clock",
                    signature()
                            .notingReread(repairs.reread())
                            .with(Clause.SOURCE, SourceLocation.ofTopic(topic)));
        }

        Job index(String table) {
            add(table, outputs.get(table), "table:" + table + HistoryOperator.UID, signature());
            return add(table, outputs.get(table), "table:" + table + "/key-index", signature());
        }

        Job stream(String name, String from, String window) {
            return add(
                    name,
                    outputs.get(from),
                    "stream:" + name + "/window",
                    signature().repairedBy(repairs.ofStream(name)).with(Clause.WINDOW, window));
        }

        Job sink(String name, String from, String table) {
            return add(
                    name,
                    outputs.get(from),
                    "sink:" + name + "/commit",
                    signature().with(Clause.TABLE, table));
        }

        Job groupBy(String sink) {
            outputs.get(sink)
                    .keyBy(n -> n, Types.LONG)
                    .reduce(Long::sum)
                    .uid("sink:" + sink + "/group");
            return this;
        }

        List<SavedOperator> saved() {
            return SavedOperator.allOf(environment.getStreamGraph(false));
        }

        StateCompatibility after(Job old) {
            return after(old.saved());
        }

        StateCompatibility after(List<SavedOperator> saved) {
            return new StateCompatibility(saved, environment.getStreamGraph(false), "job", repairs);
        }
    }

    private static final class Signed extends BaseOperator<Long, Long>
            implements StateSignature.Holder {
        private final StateSignature signature;

        Signed(StateSignature signature) {
            this.signature = signature;
        }

        @Override
        public StateSignature signature() {
            return signature;
        }

        @Override
        protected void process(Long input) {}
    }
}
