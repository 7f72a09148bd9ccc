package io.tidemark.common.changelog.kafka.source;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.changelog.kafka.admin.CommittedRecords;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.QuietClose;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.UnionState;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a topic that was deleted, also if another now has its name. Offsets cannot tell, since
 * the new topic may be longer than the old one was. So the topic's id is kept in state, and
 * compared before each barrier: no checkpoint commits a record of the wrong topic.
 */
final class TopicGuardOperator extends BaseOperator<Event, Event> {
    private static final long serialVersionUID = 1L;
    private static final StoredFormat FORMAT = new StoredFormat("topic id", 1);

    /** A broker may hear of a new topic later than the one that we asked before. */
    private static final Duration METADATA_LAG = Duration.ofSeconds(3);

    private final TopicSource source;
    private final Topic topic;
    private final RepairRequest reread;

    private transient UnionState state;
    private transient @Nullable Admin admin;
    private transient @Nullable Uuid id;
    private transient boolean readSinceCheck;
    private transient @Nullable CompletableFuture<Optional<Uuid>> idleCheck;

    TopicGuardOperator(TopicSource source, RepairRequest reread) {
        this.source = source;
        this.topic = source.topic();
        this.reread = reread;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        state = new UnionState(context, FORMAT);
        for (ByteReader stored : state.restored()) {
            if (stored.hasMore()) {
                id = Uuid.fromString(stored.readText());
            }
        }
        if (reread.claim(context)) {
            id = null;
            if (subtask() == 0
                    && !new CommittedRecords(topic).holdsWholeTable(source.format().onlyTable())) {
                throw new NonRecoverableException(
                        "%s: topic '%s' has lost its oldest messages, so reading it again would delete rows that still exist. %s"
                                .formatted(topic.declaredAt(), topic.name(), source.remedy()));
            }
        }
    }

    @Override
    public void open() {
        topic.acls().checkReader(admin());
        check();
    }

    @Override
    protected void process(Event event) {
        if (event instanceof SplitEvent signal) {
            if (id == null && signal.kind() == SplitEvent.Kind.OPENED) {
                // The topic that the job waited for has come, and none of its records has passed.
                check();
            }
            readSinceCheck |=
                    switch (signal.kind()) {
                        case WATERMARK, SNAPSHOT_STARTED, SNAPSHOT_ENDED -> true;
                        default -> false;
                    };
        } else {
            readSinceCheck = true;
        }
        emit(event);
    }

    @Override
    protected void flush() {
        if (readSinceCheck) {
            check();
        } else if (idleCheck == null) {
            // With nothing to commit there is no need to wait, so brokers may be down for a while.
            idleCheck = topic.id(admin());
        } else if (idleCheck.isDone()) {
            boolean differs =
                    !idleCheck.isCompletedExceptionally()
                            && !idleCheck.join().equals(Optional.ofNullable(id));
            idleCheck = null;
            if (differs) {
                check();
            }
        }
    }

    private void check() {
        Uuid now = topic.id(admin()).join().orElse(null);
        for (Deadline deadline = Deadline.fromNow(METADATA_LAG);
                now == null && id != null && deadline.hasTimeLeft(); ) {
            LockSupport.parkNanos(100_000_000);
            now = topic.id(admin()).join().orElse(null);
        }
        if (id != null && !id.equals(now)) {
            throw new NonRecoverableException(
                    topic.declaredAt()
                            + ": topic '"
                            + topic.name()
                            + "' was deleted"
                            + (now == null ? "" : " and created again")
                            + " since this job began to read it, so its offsets mean nothing now."
                            + " "
                            + source.remedy());
        }
        id = now;
        readSinceCheck = false;
    }

    private Admin admin() {
        if (admin == null) {
            admin = Admin.create(topic.properties(Map.of()));
        }
        return admin;
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        state.store(
                out -> {
                    if (id != null) {
                        out.writeText(id.toString());
                    }
                });
    }

    @Override
    public void close() throws Exception {
        Admin opened = admin;
        if (opened != null) {
            QuietClose.of(() -> opened.close(Duration.ZERO));
        }
        super.close();
    }
}
