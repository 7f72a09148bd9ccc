package io.tidemark.common.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.runtime.BaseOperator;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

class SourceChainsTest {
    private static class Passing extends BaseOperator<Long, Long> {
        @Override
        protected void process(Long value) {
            emit(value);
        }
    }

    private static final class Calling extends Passing implements SourceChains.Member {}

    @Test
    void withoutChainingOnlyThePathToAMemberStaysWithItsSource() {
        StreamExecutionEnvironment environment =
                new StreamExecutionEnvironment(
                        new Configuration().set(PipelineOptions.OPERATOR_CHAINING, false));
        DataStream<Long> numbers = environment.fromSequence(0, 1).name("source");
        numbers = new Passing().chainedTo(numbers, "before", Types.LONG);
        numbers = new Calling().chainedTo(numbers, "member", Types.LONG);
        numbers = new Passing().chainedTo(numbers, "after", Types.LONG);
        new Calling().after(numbers.rebalance(), "shuffled", Types.LONG);

        assertThat(
                        SourceChains.keep(environment.getStreamGraph())
                                .getJobGraph()
                                .getVerticesSortedTopologicallyFromSources())
                .extracting(vertex -> vertex.getName())
                .containsExactly("Source: source -> before -> member", "after", "shuffled");
    }
}
