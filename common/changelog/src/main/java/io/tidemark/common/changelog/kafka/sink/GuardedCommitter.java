package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.changelog.kafka.admin.CommittedRecords;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.runtime.QuietClose;
import io.tidemark.common.state.RepairRequests;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * Commits checkpointed transactions. Flink's committer only logs a commit that fails, since it
 * cannot tell a lost transaction from one that was committed before a crash. This one looks into
 * the topic.
 */
record GuardedCommitter(Committer<KafkaCommittable> stock, TopicWriterSpec spec)
        implements Committer<WithOffsets<KafkaCommittable>> {
    @Override
    public void commit(Collection<CommitRequest<WithOffsets<KafkaCommittable>>> requests)
            throws IOException, InterruptedException {
        for (CommitRequest<WithOffsets<KafkaCommittable>> request : requests) {
            Attempt attempt = new Attempt(request);
            stock.commit(List.of(attempt));
            if (attempt.failure != null) {
                resolve(request, attempt.failure);
            }
        }
    }

    private void resolve(CommitRequest<WithOffsets<KafkaCommittable>> request, Throwable failure) {
        spec.refuseIfDenied(failure);
        Map.Entry<Integer, Long> witness =
                request.getCommittable().ends().entrySet().stream().findFirst().orElse(null);
        if (witness == null) {
            // A checkpoint of the stock sink alone.
            request.signalFailedWithKnownReason(failure);
            return;
        }
        try {
            switch (fateOf(
                    request.getCommittable().topicId(), witness.getKey(), witness.getValue() - 1)) {
                case COMMITTED -> request.signalAlreadyCommitted();
                case OPEN -> request.signalFailedWithUnknownReason(failure);
                case ABORTED -> throw refusalOfAborted(Map.ofEntries(witness));
                case FORGOTTEN -> {
                    if (!spec.replaysIfBehind()) {
                        throw spec.refusal(
                                "no longer has the last records of the saved state, so nothing"
                                        + " shows whether they were committed. If its readers have"
                                        + " them, "
                                        + TopicWriterSpec.REPLAY
                                        + ". Otherwise start "
                                        + RepairRequests.TO_FILL_AGAIN
                                        + ".");
                    }
                    request.signalFailedWithKnownReason(failure);
                }
            }
        } catch (AuthorizationException | CompletionException e) {
            spec.refuseIfDenied(e);
            throw e;
        }
    }

    /**
     * A successor aborts what a frozen instance left open, and then writes those records itself.
     */
    private NonRecoverableException refusalOfAborted(Map<Integer, Long> end) {
        return new CommittedRecords(spec.topic()).hasAnyFrom(end, spec::hasSigned)
                ? spec.superseded()
                : spec.refusal(
                        "has lost the records of a checkpoint: Kafka aborted their transaction, as"
                            + " it does after 'transaction.timeout.ms'. Unless another instance of"
                            + " this job has just taken over, restore an earlier savepoint and "
                                + TopicWriterSpec.REPLAY
                                + ". Or start "
                                + RepairRequests.TO_FILL_AGAIN
                                + ".");
    }

    private CommittedRecords.Fate fateOf(String topicId, int partition, long offset) {
        try (Admin admin = Admin.create(spec.topic().properties(Map.of()))) {
            if (!spec.topic().id(admin).join().map(Uuid::toString).equals(Optional.of(topicId))) {
                return CommittedRecords.Fate.FORGOTTEN;
            }
        }
        return new CommittedRecords(spec.topic()).fateOf(partition, offset);
    }

    @Override
    public void close() {
        QuietClose.of(stock);
    }

    /** Holds a failure back from Flink. */
    private static final class Attempt implements CommitRequest<KafkaCommittable> {
        private final CommitRequest<WithOffsets<KafkaCommittable>> request;
        private @Nullable Throwable failure;

        Attempt(CommitRequest<WithOffsets<KafkaCommittable>> request) {
            this.request = request;
        }

        @Override
        public KafkaCommittable getCommittable() {
            return request.getCommittable().stock();
        }

        @Override
        public int getNumberOfRetries() {
            return request.getNumberOfRetries();
        }

        @Override
        public void signalFailedWithKnownReason(Throwable reason) {
            failure = reason;
        }

        @Override
        public void signalFailedWithUnknownReason(Throwable reason) {
            failure = reason;
        }

        @Override
        public void retryLater() {
            request.retryLater();
        }

        @Override
        public void updateAndRetryLater(KafkaCommittable updated) {
            WithOffsets<KafkaCommittable> old = request.getCommittable();
            request.updateAndRetryLater(new WithOffsets<>(updated, old.topicId(), old.ends()));
        }

        @Override
        public void signalAlreadyCommitted() {
            request.signalAlreadyCommitted();
        }

        @Override
        public String toString() {
            return getCommittable().toString();
        }
    }
}
