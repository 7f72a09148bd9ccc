package io.tidemark.common.connector;

import io.tidemark.common.change.Event;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Another connector's source, of which a subclass changes some parts. */
public abstract class ForwardingSource<S extends SourceSplit, C> implements Source<Event, S, C> {
    protected abstract Source<Event, S, C> wrapped();

    @Override
    public Boundedness getBoundedness() {
        return wrapped().getBoundedness();
    }

    @Override
    public SplitEnumerator<S, C> createEnumerator(SplitEnumeratorContext<S> context)
            throws Exception {
        return wrapped().createEnumerator(context);
    }

    @Override
    public SplitEnumerator<S, C> restoreEnumerator(SplitEnumeratorContext<S> context, C checkpoint)
            throws Exception {
        return wrapped().restoreEnumerator(context, checkpoint);
    }

    @Override
    public SimpleVersionedSerializer<S> getSplitSerializer() {
        return wrapped().getSplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<C> getEnumeratorCheckpointSerializer() {
        return wrapped().getEnumeratorCheckpointSerializer();
    }
}
