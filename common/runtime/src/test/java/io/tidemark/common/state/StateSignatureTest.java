package io.tidemark.common.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.runtime.OperatorHarness.Checkpoint;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StateSignatureTest {
    private static final RepairRequest REBUILD = new RepairRequest("--rebuild s", true);

    /** The signature that the stored samples hold. */
    private static StateSignature sampled() {
        return new StateSignature("table 'by_time'", "signatures")
                .with(
                        Clause.SOURCE,
                        SourceLocation.ofCapture("public.r", false, "timestamp", "ts", "latest"))
                .with(Clause.KEY_METADATA, "")
                .with(Clause.KEY_INDEX, "on");
    }

    private static byte[] sample(int version) throws IOException {
        try (InputStream in =
                StateSignatureTest.class.getResourceAsStream(
                        "/stored/signature-v" + version + ".bin")) {
            return in.readAllBytes();
        }
    }

    private static StateSignature stream(String where) {
        return new StateSignature("stream 's'", "job").with(Clause.WHERE, where);
    }

    private static Checkpoint checkpointOf(BaseOperator<Long, byte[]> operator) throws Exception {
        try (var harness = harnessOf(operator).start(2)) {
            return harness.checkpoint();
        }
    }

    private static OperatorHarness<Long, byte[]> harnessOf(BaseOperator<Long, byte[]> operator) {
        return OperatorHarness.of(operator, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO);
    }

    /** Restores under a signature, and gives the bytes that the operator then stores. */
    private static byte[] restore(Checkpoint checkpoint, StateSignature signature)
            throws Exception {
        try (var harness = harnessOf(new Signed(signature)).restore(checkpoint, 3)) {
            harness.send(0L);
            return harness.takeOutput().get(0);
        }
    }

    @Test
    void anEditedClauseIsRefusedWithBothValuesAndTheRemedy() throws Exception {
        Checkpoint saved = checkpointOf(new Signed(stream("v > 0")));

        restore(saved, stream("v > 0"));
        assertThatThrownBy(() -> restore(saved, stream("v > 1").withRemedy("Undo it.")))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessage(
                        "the saved state of stream 's' does not fit this script: WHERE was [v > 0]"
                                + " and is now [v > 1]. Undo it.");
    }

    @Test
    void versionOneLosesTheHintsOfAView() {
        ByteWriter stored =
                new ByteWriter()
                        .writeLong(1)
                        .writeText("FROM")
                        .writeText(
                                "v SELECT * FROM m /*+ OPTIONS ( 'password' = 'x' ) */ WHERE v >"
                                        + " 0");

        assertThat(Clause.FROM.in(StateSignature.read(stored.toArray())))
                .isEqualTo("v SELECT * FROM m WHERE v > 0");
    }

    @Test
    void rewordingAClauseOrTheSubjectRefusesNothing() throws Exception {
        Clause reworded = new Clause(Clause.WHERE.id(), "the filter");
        Checkpoint saved = checkpointOf(new Signed(stream("v > 0")));

        restore(saved, new StateSignature("the stream s", "job").with(reworded, "v > 0"));
        assertThatThrownBy(
                        () ->
                                restore(
                                        saved,
                                        new StateSignature("s", "job").with(reworded, "v > 1")))
                .hasMessageContaining("the filter was [v > 0] and is now [v > 1]");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void eachStoredVersionIsRestoredAndStoredAgainAsTheNewest(int version) throws Exception {
        Checkpoint saved = checkpointOf(new Storing(sample(version)));
        Clause reworded = new Clause(Clause.KEY_INDEX.id(), "the index");

        assertThat(restore(saved, sampled().with(reworded, "on"))).isEqualTo(sample(2));
        assertThatThrownBy(
                        () ->
                                restore(
                                        saved,
                                        sampled().with(Clause.SOURCE, SourceLocation.ofTopic("r"))))
                .hasMessageContaining(
                        "its source was [table public.r by timestamp in ts, startup latest] and is"
                                + " now [topic r]");
    }

    @Test
    void aVersionFromTheFutureIsRefusedWithBothNumbers() {
        assertThatThrownBy(() -> StateSignature.read(new ByteWriter().writeLong(3).toArray()))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContainingAll("version 3", "version 2");
    }

    @Test
    void noTwoClausesShareAnId() throws IllegalAccessException {
        List<String> ids = new ArrayList<>();
        for (Field constant : Clause.class.getFields()) {
            ids.add(((Clause) constant.get(null)).id());
        }

        assertThat(ids).isNotEmpty().doesNotHaveDuplicates().allMatch(id -> id.matches("[a-z-]+"));
    }

    private static Map<String, String> sourceOfVersion1(String text) {
        return StateSignature.read(
                new ByteWriter().writeLong(1).writeText("its source").writeText(text).toArray());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    table orders                     | orders        | false | ''      | ''   | ''
                    table made in china              | made in china | false | ''      | ''   | ''
                    table t by trigger               | t             | false | trigger | ''   | ''
                    table t, startup snapshot        | t             | false | ''      | ''   | snapshot
                    tables like t[0-9] by id in a id | t[0-9]        | true  | id      | a id | ''
                    """)
    void aCapturedSourceOfVersion1FitsAndIsDescribedAsItWas(
            String text,
            String name,
            boolean isPattern,
            String method,
            String column,
            String startup) {
        String location = SourceLocation.ofCapture(name, isPattern, method, column, startup);

        assertThat(Clause.SOURCE.in(sourceOfVersion1(text))).isEqualTo(location);
        assertThat(SourceLocation.describe(location)).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"in/lines.csv", "table 1.csv", "topic 1.csv"})
    void aFileOfVersion1FitsWhateverItIsCalled(String path) {
        StateSignature file = new StateSignature("table 't'", "job").with(Clause.SOURCE, path);

        assertThat(file.conflictWith(sourceOfVersion1(path))).isEmpty();
        assertThat(file.conflictWith(sourceOfVersion1("other.csv"))).isPresent();
    }

    @Test
    void anEditableClauseMayChangeOnlyAsItsRuleAllows() {
        StateSignature grown =
                stream("")
                        .withEditable(
                                Clause.SELECT,
                                "a, b",
                                stored -> Clause.SELECT.in(stored).equals("a"));

        assertThat(grown.conflictWith(stream("").with(Clause.SELECT, "a").clauses())).isEmpty();
        assertThat(grown.conflictWith(stream("").with(Clause.SELECT, "b").clauses()))
                .contains("the select list was [b] and is now [a, b]");
    }

    @Test
    void aRepairLetsAnyEditPassOnceButNeverAnotherJobName() {
        StateSignature edited = stream("v > 1").repairedBy(REBUILD);

        assertThat(edited.conflictWith(stream("v > 0").clauses())).isEmpty();
        assertThat(edited.conflictWith(stream("v > 0").repairedBy(REBUILD).clauses())).isPresent();
        assertThat(stream("v > 1").conflictWith(edited.clauses())).as("the flag may go").isEmpty();
        assertThat(edited.conflictWith(new StateSignature("", "other").clauses()))
                .contains("tidemark.name was [other] and is now [job]");
    }

    @Test
    void aTableThatIsReadAgainKeepsItsStateAndSoRefusesEdits() {
        assertThat(stream("v > 1").notingReread(REBUILD).conflictWith(stream("v > 0").clauses()))
                .isPresent();
    }

    /** Emits the bytes of its stored signature for each input. */
    private abstract static class Probe extends BaseOperator<Long, byte[]> {
        ListState<byte[]> state() throws Exception {
            return getOperatorStateBackend()
                    .getUnionListState(
                            new ListStateDescriptor<>(
                                    "definition", BytePrimitiveArraySerializer.INSTANCE));
        }

        @Override
        protected void process(Long input) throws Exception {
            state().get().forEach(this::emit);
        }
    }

    private static final class Signed extends Probe {
        private final StateSignature signature;

        Signed(StateSignature signature) {
            this.signature = signature;
        }

        @Override
        public void initializeState(StateInitializationContext context) throws Exception {
            signature.guard(context);
        }
    }

    private static final class Storing extends Probe {
        private final byte[] sample;

        Storing(byte[] sample) {
            this.sample = sample;
        }

        @Override
        public void open() throws Exception {
            state().add(sample);
        }
    }
}
