package io.tidemark.common.compatibility;

import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.state.StateSignature;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.CompletedCheckpointStorageLocation;
import org.apache.flink.runtime.state.CompressibleFSDataInputStream;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.OperatorBackendSerializationProxy;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.SnappyStreamCompressionDecorator;
import org.apache.flink.runtime.state.StateObject;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.UncompressedStreamCompressionDecorator;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;

/**
 * Reads a savepoint or checkpoint before a job starts from it, to get its operators' signatures and
 * to check its files. Flink would restart for ever on a truncated file.
 */
public record Savepoint(String path) {
    private static final int SNAPPY_FIRST_BYTE = 0xff;

    /** Refuses a savepoint that is missing or damaged. */
    public List<SavedOperator> operators() {
        Collection<OperatorState> saved = read().getOperatorStates();
        saved.stream()
                .flatMap(operator -> operator.getStates().stream())
                .flatMap(Savepoint::filesOf)
                .forEach(this::demandWhole);
        return saved.stream()
                .map(
                        operator ->
                                new SavedOperator(
                                        operator.getOperatorID(),
                                        operator.getOperatorUid()
                                                .or(operator::getOperatorName)
                                                .orElse(operator.getOperatorID().toHexString()),
                                        holdsState(operator),
                                        clausesOf(operator)))
                .sorted(Comparator.comparing(SavedOperator::uid))
                .toList();
    }

    /** Flink would restart for ever on files of another state backend. */
    public void demandBackend(Configuration job) {
        String backend = job.get(StateBackendOptions.STATE_BACKEND).toLowerCase(Locale.ROOT);
        if (backend.equals("hashmap")
                && read().getOperatorStates().stream()
                        .flatMap(operator -> operator.getStates().stream())
                        .flatMap(subtask -> subtask.getManagedKeyedState().stream())
                        .anyMatch(IncrementalKeyedStateHandle.class::isInstance)) {
            throw new NonRecoverableException(
                    "savepoint %s holds RocksDB's files, which the state backend '%s' cannot open. Start with the former 'state.backend.type', and stop the job with --canonical."
                            .formatted(path, backend));
        }
    }

    /**
     * Looks up what an operator's subtasks have stored in a list state of bytes, by uid and name.
     */
    public BiFunction<String, String, List<byte[]>> lists() {
        Collection<OperatorState> saved = read().getOperatorStates();
        return (uid, state) ->
                saved.stream()
                        .filter(operator -> operator.getOperatorUid().equals(Optional.of(uid)))
                        .flatMap(operator -> elementsOf(operator, state))
                        .toList();
    }

    private Stream<byte[]> elementsOf(OperatorState operator, String state) {
        return operator.getStates().stream()
                .flatMap(subtask -> subtask.getManagedOperatorState().stream())
                .flatMap(handle -> elementsOf(handle, state));
    }

    private Stream<byte[]> elementsOf(OperatorStateHandle handle, String state) {
        OperatorStateHandle.StateMetaInfo place =
                handle.getStateNameToPartitionOffsets().get(state);
        return place == null
                ? Stream.empty()
                : LongStream.of(place.getOffsets()).mapToObj(offset -> elementAt(offset, handle));
    }

    private Map<String, String> clausesOf(OperatorState operator) {
        return elementsOf(operator, StateSignature.STATE)
                .findFirst()
                .map(StateSignature::read)
                .orElse(Map.of());
    }

    private byte[] elementAt(long offset, OperatorStateHandle handle) {
        try (FSDataInputStream in = handle.openInputStream()) {
            new OperatorBackendSerializationProxy(Savepoint.class.getClassLoader())
                    .read(new DataInputViewStreamWrapper(in));
            long start = in.getPos();
            // The header says whether the rest is compressed, but Flink's getter is not public.
            boolean compressed = in.read() == SNAPPY_FIRST_BYTE;
            in.seek(start);
            try (FSDataInputStream plain =
                    new CompressibleFSDataInputStream(
                            in,
                            compressed
                                    ? SnappyStreamCompressionDecorator.INSTANCE
                                    : UncompressedStreamCompressionDecorator.INSTANCE)) {
                plain.seek(offset);
                return BytePrimitiveArraySerializer.INSTANCE.deserialize(
                        new DataInputViewStreamWrapper(plain));
            }
        } catch (IOException | RuntimeException e) {
            throw damaged("the state of an operator cannot be read");
        }
    }

    private CheckpointMetadata read() {
        CompletedCheckpointStorageLocation location;
        try {
            location = AbstractFsCheckpointStorageAccess.resolveCheckpointPointer(path);
        } catch (IOException | IllegalArgumentException e) {
            throw new NonRecoverableException(
                    "there is no savepoint at %s: %s. Name the folder that holds _metadata; for a cluster, as that sees it."
                            .formatted(path, Causes.describe(e).replaceFirst("\\.$", "")));
        }
        try (DataInputStream in =
                new DataInputStream(
                        new BufferedInputStream(location.getMetadataHandle().openInputStream()))) {
            return Checkpoints.loadCheckpointMetadata(
                    in, Savepoint.class.getClassLoader(), location.getExternalPointer());
        } catch (IOException | RuntimeException e) {
            throw damaged("its _metadata cannot be read");
        }
    }

    private static boolean holdsState(OperatorState operator) {
        return operator.getCoordinatorState() != null
                || operator.getStates().stream().anyMatch(OperatorSubtaskState::hasState);
    }

    private static Stream<FileStateHandle> filesOf(OperatorSubtaskState subtask) {
        return Stream.<StateObject>concat(
                        subtask.getManagedOperatorState().stream(),
                        subtask.getManagedKeyedState().stream())
                .flatMap(Savepoint::streamsOf)
                .filter(FileStateHandle.class::isInstance)
                .map(FileStateHandle.class::cast);
    }

    private static Stream<StreamStateHandle> streamsOf(StateObject state) {
        if (state instanceof OperatorStateHandle operator) {
            return Stream.of(operator.getDelegateStateHandle());
        } else if (state instanceof KeyGroupsStateHandle keyed) {
            return Stream.of(keyed.getDelegateStateHandle());
        } else if (state instanceof IncrementalRemoteKeyedStateHandle parts) {
            return Stream.concat(parts.getSharedState().stream(), parts.getPrivateState().stream())
                    .map(IncrementalKeyedStateHandle.HandleAndLocalPath::getHandle);
        }
        return Stream.empty();
    }

    private void demandWhole(FileStateHandle file) {
        String name = "its file " + file.getFilePath().getName();
        try {
            if (file.getFilePath().getFileSystem().getFileStatus(file.getFilePath()).getLen()
                    < file.getStateSize()) {
                throw damaged(name + " is cut short");
            }
        } catch (IOException e) {
            throw damaged(name + " is missing or cannot be read");
        }
    }

    private NonRecoverableException damaged(String cause) {
        return new NonRecoverableException(
                "savepoint "
                        + path
                        + " is damaged: "
                        + cause
                        + ". Copy it again, or name another.");
    }
}
