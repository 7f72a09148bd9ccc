package io.tidemark.common.launch;

import static java.util.stream.Collectors.toSet;

import io.tidemark.common.error.Causes;
import io.tidemark.common.error.Refusal;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.CompletedCheckpointStorageLocation;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.StateObject;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;

/**
 * Looks at a savepoint before a job starts from it. Flink would name a stray operator by its hash,
 * and restart for ever on a file that is cut short.
 */
record SavepointCheck(String path) {
    void demandFit(StreamGraph job, Configuration configuration) {
        Collection<OperatorState> saved = read().getOperatorStates();
        saved.stream()
                .flatMap(operator -> operator.getStates().stream())
                .flatMap(SavepointCheck::filesOf)
                .forEach(this::demandWhole);
        Set<OperatorID> operators =
                new StreamGraphHasherV2()
                        .traverseStreamGraphAndGenerateHashes(job).values().stream()
                                .map(OperatorID::new)
                                .collect(toSet());
        List<String> stray =
                saved.stream()
                        .filter(
                                operator ->
                                        holdsState(operator)
                                                && !operators.contains(operator.getOperatorID()))
                        .map(
                                operator ->
                                        operator.getOperatorUid()
                                                .or(operator::getOperatorName)
                                                .orElse(operator.getOperatorID().toHexString()))
                        .map(uid -> uid.replaceFirst("/.*", ""))
                        .distinct()
                        .sorted()
                        .toList();
        if (!stray.isEmpty()
                && !configuration.get(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE)) {
            throw new Refusal(
                    "savepoint %s holds the state of %s, which the script does not have. Name a savepoint of this job, or undo the edit."
                            .formatted(path, String.join(", ", stray)));
        }
    }

    private CheckpointMetadata read() {
        CompletedCheckpointStorageLocation location;
        try {
            location = AbstractFsCheckpointStorageAccess.resolveCheckpointPointer(path);
        } catch (IOException | IllegalArgumentException e) {
            throw new Refusal(
                    "the cluster finds no savepoint at %s: %s. Name the folder that holds _metadata, as the cluster sees it."
                            .formatted(path, Causes.describe(e).replaceFirst("\\.$", "")));
        }
        try (DataInputStream in =
                new DataInputStream(
                        new BufferedInputStream(location.getMetadataHandle().openInputStream()))) {
            return Checkpoints.loadCheckpointMetadata(
                    in, SavepointCheck.class.getClassLoader(), location.getExternalPointer());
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
                .flatMap(SavepointCheck::streamsOf)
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

    private Refusal damaged(String cause) {
        return new Refusal(
                "savepoint "
                        + path
                        + " is damaged: "
                        + cause
                        + ". Copy it again, or name another.");
    }
}
