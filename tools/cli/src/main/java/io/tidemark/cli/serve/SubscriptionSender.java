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
    private static final Duration FIRST_FRAME = Duration.ofSeconds(10);
    private static final Duration MOMENT = Duration.ofMillis(100);

    /** How long a group waits for a member's last acknowledgements before it rebalances. */
    private static final Duration LAST_CALL = Duration.ofSeconds(3);

    private final WebSocketSession peer;
    private final ServedTopics topics;
    private final Duration clientTimeout;
    private Deadline ping = Deadline.now();
    private CompletableFuture<Boolean> sending = CompletableFuture.completedFuture(true);
    private Deadline heartbeat = Deadline.fromNow(Frames.HEARTBEAT);
    private Map<Integer, Long> told = Map.of();
    private boolean owesAnswer;
    private boolean ended;

    SubscriptionSender(WebSocketSession peer, ServedTopics topics, Duration clientTimeout) {
        this.peer = peer;
        this.clientTimeout = clientTimeout;
        this.topics = topics;
    }

    void run() {
        try {
            Optional<SubscriptionRequest> request = peer.awaitRequest(FIRST_FRAME);
            if (request.isPresent()) {
                try (KafkaSubscription subscription = topics.open(request.get())) {
                    deliver(subscription, request.get().group() != null);
                }
            }
        } catch (SubscriptionException e) {
            peer.refuse(e.code(), topics.explain(e));
        } catch (InterruptedException | RuntimeException e) {
            LOG.error(
                    "A subscription failed: {}",
                    topics.secrets().hideIn(ExceptionUtils.stringifyException(e)));
            peer.refuse(Code.UNAVAILABLE, "the server failed. See its log.");
        }
    }

    private void deliver(KafkaSubscription subscription, boolean inGroup)
            throws InterruptedException {
        Runnable beforeRebalance = () -> collectAcknowledgements(subscription);
        send(Frames.subscribed(subscription.topic(), subscription.ends()));
        while (peer.isOpen()) {
            commit(subscription);
            if (inGroup && peer.silence().compareTo(clientTimeout) > 0) {
                // On a quiet topic the network would take a frozen member's frames for hours.
                throw new SubscriptionException(
                        Code.UNAVAILABLE,
                        "this client has not answered for "
                                + clientTimeout.toSeconds()
                                + " s, so its partitions go to the rest of its group. Subscribe"
                                + " again.");
            }
            if (!awaitSent()) {
                subscription.hold(beforeRebalance);
                continue;
            }
            answer(subscription);
            if (ping.isOverdue()) {
                peer.ping();
                ping = Deadline.fromNow(clientTimeout.dividedBy(4));
            }
            MessageBatch batch = subscription.poll(beforeRebalance);
            subscription.commitStart();
            if (!batch.messages().isEmpty()
                    || !batch.position().equals(told)
                    || heartbeat.isOverdue()) {
                told = batch.position();
                send(Frames.messages(batch));
            }
            if (!ended && subscription.hasEnded()) {
                ended = true;
                send(Frames.signal("end"));
            }
        }
        commit(subscription);
    }

    private boolean awaitSent() throws InterruptedException {
        try {
            return sending.get(MOMENT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException | ExecutionException e) {
            return false;
        }
    }

    private void commit(KafkaSubscription subscription) {
        peer.takeAcknowledged()
                .ifPresent(
                        position -> {
                            if (subscription.commit(position)) {
                                owesAnswer = true;
                            } else {
                                peer.acknowledge(position);
                            }
                        });
    }

    private void answer(KafkaSubscription subscription) {
        if (owesAnswer && sending.isDone()) {
            owesAnswer = false;
            send(Frames.withPosition("acked", subscription.committed()));
        }
    }

    private void collectAcknowledgements(KafkaSubscription subscription) {
        commit(subscription);
        if (!subscription.isCommitted()) {
            send(Frames.signal("rebalance"));
        }
        for (Deadline deadline = Deadline.fromNow(LAST_CALL);
                !subscription.isCommitted() && peer.isOpen() && deadline.hasTimeLeft(); ) {
            LockSupport.parkNanos(MOMENT.toNanos() / 10);
            commit(subscription);
            answer(subscription);
        }
    }

    private void send(String frame) {
        sending = peer.send(frame);
        heartbeat = Deadline.fromNow(Frames.HEARTBEAT);
    }
}
