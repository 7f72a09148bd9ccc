package io.tidemark.common.runtime;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/**
 * A place in the job manager where each subtask of an operator pins a note, and reads those of the
 * others. A restart gets an empty one.
 */
public final class SubtaskBoard {
    private final AbstractStreamOperator<?> host;
    private final TaskInfo task;

    public SubtaskBoard(AbstractStreamOperator<?> host) {
        this.host = host;
        this.task = host.getRuntimeContext().getTaskInfo();
    }

    /** Replaces this subtask's note, and gives the newest of each subtask that has pinned one. */
    public List<ByteReader> pin(byte[] note) throws IOException {
        if (task.getNumberOfParallelSubtasks() == 1) {
            return List.of(new ByteReader(note));
        }
        byte[] all =
                host.getRuntimeContext()
                        .getGlobalAggregateManager()
                        .updateGlobalAggregate(
                                String.join(
                                        "/",
                                        host.getOperatorID().toHexString(),
                                        "board",
                                        String.valueOf(task.getAttemptNumber())),
                                new ByteWriter()
                                        .writeLong(task.getIndexOfThisSubtask())
                                        .writeBlock(note)
                                        .toArray(),
                                new Notes());
        List<ByteReader> notes = new ArrayList<>();
        for (ByteReader in = new ByteReader(all); in.hasMore(); ) {
            notes.add(new ByteReader(in.readBlock()));
        }
        return notes;
    }

    /** Runs in the job manager, on bytes, since its RPC cannot load our classes. */
    private record Notes() implements AggregateFunction<byte[], Map<Integer, byte[]>, byte[]> {
        @Override
        public Map<Integer, byte[]> createAccumulator() {
            return new HashMap<>();
        }

        @Override
        public Map<Integer, byte[]> add(byte[] pinned, Map<Integer, byte[]> notes) {
            ByteReader in = new ByteReader(pinned);
            notes.put(in.readInt(), in.readBlock());
            return notes;
        }

        @Override
        public byte[] getResult(Map<Integer, byte[]> notes) {
            ByteWriter all = new ByteWriter();
            notes.values().forEach(all::writeBlock);
            return all.toArray();
        }

        @Override
        public Map<Integer, byte[]> merge(Map<Integer, byte[]> left, Map<Integer, byte[]> right) {
            left.putAll(right);
            return left;
        }
    }
}
