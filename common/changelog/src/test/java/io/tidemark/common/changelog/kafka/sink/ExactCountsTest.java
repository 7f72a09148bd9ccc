package io.tidemark.common.changelog.kafka.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.kafka.OutgoingRecord;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.OperatorHarness;
import java.util.HexFormat;
import java.util.List;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;

class ExactCountsTest {
    private static final TableShape TABLE =
            new TableShape(
                    "t",
                    RowType.of(new LogicalType[] {new IntType(false)}, new String[] {"id"}),
                    List.of(0));
    private static final byte[] SOME = {1};

    /** Version 1: the recipe "copy", and 5 rows in partition 0. */
    private static final String SAMPLE = "810102636f707900808105";

    /**
     * Gives the number of a row in each partition that it is sent, and ends the count at a negative
     * one.
     */
    private static final class Numbering extends BaseOperator<Integer, String> {
        private static final long serialVersionUID = 1L;
        private final String recipe;
        private transient ExactCounts counts;

        Numbering(String recipe) {
            this.recipe = recipe;
        }

        @Override
        public void initializeState(StateInitializationContext context) throws Exception {
            counts = new ExactCounts(TABLE, recipe, context);
        }

        @Override
        protected void process(Integer partition) {
            if (partition < 0) {
                counts.end(-partition);
                return;
            }
            byte[] header = counts.next(new OutgoingRecord(partition, SOME, SOME, null));
            emit(
                    header == null
                            ? "none"
                            : new String(header, UTF_8).substring("1ffffffff".length()));
        }

        @Override
        public void snapshotState(StateSnapshotContext context) throws Exception {
            counts.save();
        }
    }

    /** Stores the sample, or for an earlier release nothing. */
    private static final class Earlier extends BaseOperator<Integer, String> {
        private static final long serialVersionUID = 1L;
        private final List<String> stored;

        Earlier(List<String> stored) {
            this.stored = stored;
        }

        @Override
        public void initializeState(StateInitializationContext context) throws Exception {
            context.getOperatorStateStore()
                    .getUnionListState(
                            new ListStateDescriptor<>(
                                    "exact rows written", BytePrimitiveArraySerializer.INSTANCE))
                    .update(stored.stream().map(HexFormat.of()::parseHex).toList());
        }

        @Override
        protected void process(Integer partition) {}
    }

    private static List<String> numbersAfter(
            BaseOperator<Integer, String> first, String recipe, Integer... before)
            throws Exception {
        try (var earlier = OperatorHarness.of(first, Types.STRING).start(1);
                var later = OperatorHarness.of(new Numbering(recipe), Types.STRING)) {
            earlier.send(before);
            later.restore(earlier.checkpoint(), 2).send(0, 1, 0);
            return later.takeOutput();
        }
    }

    @Test
    void eachPartitionCountsOnAfterARescale() throws Exception {
        assertThat(numbersAfter(new Numbering("copy"), "copy", 0, 0, 1))
                .containsExactly("2", "1", "3");
    }

    @Test
    void aGapEndsTheCountOfItsPartitionForGood() throws Exception {
        assertThat(numbersAfter(new Numbering("copy"), "copy", 0, 1, -1))
                .containsExactly("1", "none", "2");
    }

    @Test
    void anotherRecipeEndsAllCounts() throws Exception {
        assertThat(numbersAfter(new Numbering("copy"), "filter", 0)).containsOnly("none");
    }

    @Test
    void aTopicOfAnEarlierReleaseIsNotExact() throws Exception {
        assertThat(numbersAfter(new Earlier(List.of()), "copy")).containsOnly("none");
    }

    @Test
    void theSampleOpens() throws Exception {
        assertThat(numbersAfter(new Earlier(List.of(SAMPLE)), "copy"))
                .containsExactly("5", "0", "6");
    }
}
