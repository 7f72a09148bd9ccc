package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.changelog.kafka.admin.CommittedRecords;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.runtime.QuietClose;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits checkpointed transactions. Flink's committer only logs a commit that fails, since it
 * cannot tell a lost transaction from one that was committed before a crash. This one reads the
 * topic back, and has lost records written again.
 */
record GuardedCommitter(Committer<KafkaCommittable> stock, TopicWriterSpec spec, JobID job)
        implements Committer<PendingTransaction> {
    private static final Logger LOG = LoggerFactory.getLogger(GuardedCommitter.class);

    @Override
    public void commit(Collection<CommitRequest<PendingTransaction>> requests)
            throws IOException, InterruptedException {
        for (CommitRequest<PendingTransaction> request : requests) {
            Attempt attempt = new Attempt(request);
            stock.commit(List.of(attempt));
            PendingTransaction transaction = request.getCommittable();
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
    private void resolve(CommitRequest<PendingTransaction> request, Throwable failure)
            throws IOException {
        spec.refuseIfDenied(failure);
        PendingTransaction transaction = request.getCommittable();
        Map.Entry<Integer, OffsetRanges> witness = transaction.records().firstEntry();
        if (witness == null) {
            // Without a record to look for, nothing shows what became of the transaction.
            request.signalFailedWithKnownReason(failure);
            return;
        }
        try {
            long offset = witness.getValue().end() - 1;
            CommittedRecords.Fate fate = fateOf(transaction.topicId(), witness.getKey(), offset);
            LOG.warn(
                    "Kafka did not take the commit of transaction {} to topic '{}' ({}). Its record"
                            + " at offset {} of partition {} is {}",
                    transaction.stock().getTransactionalId(),
                    spec.topic(),
                    failure.getClass().getSimpleName(),
                    offset,
                    witness.getKey(),
                    fate);
            switch (fate) {
                case COMMITTED -> request.signalAlreadyCommitted();
                case OPEN -> request.signalFailedWithUnknownReason(failure);
                case ABORTED -> resend(request, failure);
                case FORGOTTEN ->
                        giveUp(
                                request,
                                failure,
                                "no longer has the last records of the saved state, so nothing"
                                        + " shows whether they were committed");
            }
        } catch (KafkaException | CompletionException e) {
            spec.refuseIfDenied(e);
            throw e;
        }
    }

    private void resend(CommitRequest<PendingTransaction> request, Throwable failure)
            throws IOException {
        PendingTransaction lost = request.getCommittable();
        TransactionResender.Outcome outcome = new TransactionResender(spec, lost).resend();
        if (outcome == TransactionResender.Outcome.INCOMPLETE) {
            giveUp(
                    request,
                    failure,
                    "has lost the records of a checkpoint: Kafka aborted their transaction, and"
                            + " they cannot all be read back");
            return;
        } else if (outcome == TransactionResender.Outcome.RESENT) {
            JobWarnings.raise(
                    job,
                    "Kafka had aborted a checkpoint's transaction to topic '%s', as it does after 'transaction.timeout.ms'. Its %d records were written again."
                            .formatted(
                                    spec.topic(),
                                    lost.records().values().stream()
                                            .mapToLong(OffsetRanges::count)
                                            .sum()));
        }
        request.signalAlreadyCommitted();
    }

    private void giveUp(
            CommitRequest<PendingTransaction> request, Throwable failure, String finding) {
        if (!spec.replaysIfBehind()) {
            throw spec.refusal(finding + ". " + spec.remedyForLoss());
        }
        request.signalFailedWithKnownReason(failure);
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
        private final CommitRequest<PendingTransaction> request;
        private @Nullable Throwable failure;
        private boolean retried;

        Attempt(CommitRequest<PendingTransaction> request) {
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
            request.updateAndRetryLater(request.getCommittable().with(updated));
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
