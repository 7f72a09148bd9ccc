package io.tidemark.cli.serve;

import io.tidemark.cli.topics.Frames;
import io.tidemark.cli.topics.KafkaSubscription;
import io.tidemark.cli.topics.MessageBatch;
import io.tidemark.cli.topics.SubscriptionException;
import io.tidemark.cli.topics.SubscriptionException.Code;
import io.tidemark.cli.topics.SubscriptionRequest;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.util.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends one client its topic, in a thread and with a consumer of its own. The next messages are
 * fetched only when the network has taken the last, so a client that stops reading holds one frame,
 * and nobody waits for it.
 */
final class SubscriptionSender {
    private static final Logger LOG = LoggerFactory.getLogger(SubscriptionSender.class);
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);

    /** How long a group waits for a member's last acknowledgements before it rebalances. */
    private static final Duration ACK_TIMEOUT = Duration.ofSeconds(3);

    private final WebSocketSession client;
    private final ServedTopics topics;
    private final Duration clientTimeout;
    private Deadline ping = Deadline.now();
    private CompletableFuture<Boolean> sending = CompletableFuture.completedFuture(true);
    private Deadline heartbeat = Deadline.fromNow(Frames.HEARTBEAT);
    private Map<Integer, Long> sentPosition = Map.of();
    private boolean ackedFrameDue;
    private boolean ended;

    SubscriptionSender(WebSocketSession client, ServedTopics topics, Duration clientTimeout) {
        this.client = client;
        this.clientTimeout = clientTimeout;
        this.topics = topics;
    }

    void run() {
        try {
            Optional<SubscriptionRequest> request = client.awaitRequest(REQUEST_TIMEOUT);
            if (request.isPresent()) {
                try (KafkaSubscription subscription = topics.open(request.get())) {
                    String topic = subscription.topic().name();
                    String address = client.address();
                    LOG.info("{} subscribed to topic '{}'.", address, topic);
                    deliver(subscription, request.get().group() != null);
                    LOG.info(
                            "{} left topic '{}' at offsets {}.",
                            address,
                            topic,
                            subscription.position());
                }
            }
        } catch (SubscriptionException e) {
            client.refuse(e.code(), topics.explain(e));
        } catch (InterruptedException | RuntimeException e) {
            LOG.error(
                    "A subscription failed: {}",
                    topics.secrets().hideIn(ExceptionUtils.stringifyException(e)));
            client.refuse(Code.UNAVAILABLE, "the server failed. See its log.");
        }
    }

    private void deliver(KafkaSubscription subscription, boolean inGroup)
            throws InterruptedException {
        Runnable beforeRebalance = () -> collectAcknowledgements(subscription);
        send(Frames.subscribed(subscription.topic(), subscription.ends()));
        while (client.isOpen()) {
            commit(subscription);
            if (inGroup && client.silence().compareTo(clientTimeout) > 0) {
                // On a quiet topic the network would take a frozen member's frames for hours.
                throw new SubscriptionException(
                        Code.UNAVAILABLE,
                        "this client has not answered for %s s, so its partitions go to the rest of its group. Subscribe again."
                                .formatted(clientTimeout.toSeconds()));
            }
            if (!awaitSent()) {
                subscription.hold(beforeRebalance);
                continue;
            }
            confirmAck(subscription);
            if (ping.isOverdue()) {
                client.ping();
                ping = Deadline.fromNow(clientTimeout.dividedBy(4));
            }
            MessageBatch batch = subscription.poll(beforeRebalance);
            subscription.commitStart();
            if (!batch.messages().isEmpty()
                    || !batch.position().equals(sentPosition)
                    || heartbeat.isOverdue()) {
                sentPosition = batch.position();
                send(Frames.messages(batch));
            }
            if (!ended && subscription.hasEnded()) {
                ended = true;
                send(Frames.ofType("end"));
            }
        }
        commit(subscription);
    }

    private boolean awaitSent() throws InterruptedException {
        try {
            return sending.get(POLL_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException | ExecutionException e) {
            return false;
        }
    }

    private void commit(KafkaSubscription subscription) {
        client.takeAcknowledged()
                .ifPresent(
                        position -> {
                            if (subscription.commit(position)) {
                                ackedFrameDue = true;
                            } else {
                                client.acknowledge(position);
                            }
                        });
    }

    private void confirmAck(KafkaSubscription subscription) {
        if (ackedFrameDue && sending.isDone()) {
            ackedFrameDue = false;
            send(Frames.withPosition("acked", subscription.committed()));
        }
    }

    private void collectAcknowledgements(KafkaSubscription subscription) {
        commit(subscription);
        if (!subscription.isCommitted()) {
            send(Frames.ofType("rebalance"));
        }
        for (Deadline deadline = Deadline.fromNow(ACK_TIMEOUT);
                !subscription.isCommitted() && client.isOpen() && deadline.hasTimeLeft(); ) {
            LockSupport.parkNanos(POLL_TIMEOUT.toNanos() / 10);
            commit(subscription);
            confirmAck(subscription);
        }
    }

    private void send(String frame) {
        sending = client.send(frame);
        heartbeat = Deadline.fromNow(Frames.HEARTBEAT);
    }
}
