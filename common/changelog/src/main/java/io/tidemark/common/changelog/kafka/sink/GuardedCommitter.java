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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits checkpointed transactions. Flink's committer only logs a commit that fails, since it
 * cannot tell a lost transaction from one that was committed before a crash. This one reads the
 * topic back, and stops the job if the records are lost.
 */
record GuardedCommitter(Committer<KafkaCommittable> stock, TopicWriterSpec spec)
        implements Committer<WithOffsets<KafkaCommittable>> {
    private static final Logger LOG = LoggerFactory.getLogger(GuardedCommitter.class);

    @Override
    public void commit(Collection<CommitRequest<WithOffsets<KafkaCommittable>>> requests)
            throws IOException, InterruptedException {
        for (CommitRequest<WithOffsets<KafkaCommittable>> request : requests) {
            Attempt attempt = new Attempt(request);
            stock.commit(List.of(attempt));
            WithOffsets<KafkaCommittable> transaction = request.getCommittable();
            if (attempt.failure != null) {
                resolve(request, attempt.failure);
            } else if (!attempt.retried) {
                LOG.info(
                        "Committed transaction {} to topic '{}'; its partitions now end at {}",
                        transaction.stock().getTransactionalId(),
                        spec.topic(),
                        transaction.ends());
            }
        }
    }

    /**
     * After a failed commit, reads one record of the transaction back to learn what became of it.
     */
    private void resolve(CommitRequest<WithOffsets<KafkaCommittable>> request, Throwable failure) {
        spec.refuseIfDenied(failure);
        Map.Entry<Integer, Long> witness =
                request.getCommittable().ends().entrySet().stream().findFirst().orElse(null);
        if (witness == null) {
            // Without a record to look for, nothing shows what became of the transaction.
            request.signalFailedWithKnownReason(failure);
            return;
        }
        try {
            long offset = witness.getValue() - 1;
            CommittedRecords.Fate fate =
                    fateOf(request.getCommittable().topicId(), witness.getKey(), offset);
            LOG.warn(
                    "Kafka did not take the commit of transaction {} to topic '{}' ({}). Its record"
                            + " at offset {} of partition {} is {}",
                    request.getCommittable().stock().getTransactionalId(),
                    spec.topic(),
                    failure.getClass().getSimpleName(),
                    offset,
                    witness.getKey(),
                    fate);
            switch (fate) {
                case COMMITTED -> request.signalAlreadyCommitted();
                case OPEN -> request.signalFailedWithUnknownReason(failure);
                case ABORTED -> throw refusalOfAborted(Map.ofEntries(witness));
                case FORGOTTEN -> {
                    if (!spec.replaysIfBehind()) {
                        throw spec.refusal(
                                "no longer has the last records of the saved state, so nothing shows whether they were committed. If its readers have them, %s. Otherwise start %s."
                                        .formatted(
                                                TopicWriterSpec.REPLAY,
                                                RepairRequests.TO_FILL_AGAIN));
                    }
                    request.signalFailedWithKnownReason(failure);
                }
            }
        } catch (AuthorizationException | CompletionException e) {
            spec.refuseIfDenied(e);
            throw e;
        }
    }

    /** Nothing is lost if a newer instance of the job aborted it: it writes the records itself. */
    private NonRecoverableException refusalOfAborted(Map<Integer, Long> end) {
        return new CommittedRecords(spec.topic()).hasAnyFrom(end, spec::hasSigned)
                ? spec.superseded()
                : spec.refusal(
                        "has lost the records of a checkpoint: Kafka aborted their transaction, as it does after 'transaction.timeout.ms'. Unless another instance of this job has just taken over, restore an earlier savepoint and %s. Or start %s."
                                .formatted(TopicWriterSpec.REPLAY, RepairRequests.TO_FILL_AGAIN));
    }

    private CommittedRecords.Fate fateOf(String topicId, int partition, long offset) {
        try (Admin admin = Admin.create(spec.topic().properties(Map.of()))) {
            Optional<String> now = spec.topic().id(admin).join().map(Uuid::toString);
            if (!now.equals(Optional.of(topicId))) {
                return CommittedRecords.Fate.FORGOTTEN;
            }
        }
        return new CommittedRecords(spec.topic()).fateOf(partition, offset);
    }

    @Override
    public void close() {
        QuietClose.of(stock);
    }

    /** The request that Flink's committer sees. It keeps a failure for {@link #resolve}. */
    private static final class Attempt implements CommitRequest<KafkaCommittable> {
        private final CommitRequest<WithOffsets<KafkaCommittable>> request;
        private @Nullable Throwable failure;
        private boolean retried;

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
            retried = true;
            request.retryLater();
        }

        @Override
        public void updateAndRetryLater(KafkaCommittable updated) {
            retried = true;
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
