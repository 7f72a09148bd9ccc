package io.tidemark.ingest.cdc.postgres;

import io.tidemark.common.change.Event;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.cdc.connectors.base.config.SourceConfig;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceRecords;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitState;
import org.apache.flink.cdc.connectors.base.source.metrics.SourceReaderMetrics;
import org.apache.flink.cdc.connectors.postgres.source.PostgresSourceBuilder.PostgresIncrementalSource;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfigFactory;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffsetFactory;
import org.apache.flink.cdc.connectors.postgres.source.reader.PostgresSourceRecordEmitter;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.kafka.connect.source.SourceRecord;

/** Flink CDC's source, changed to pass heartbeats to {@link DeferrableKeys} too. */
@SuppressWarnings("unchecked") // The createReader that it inherits returns a raw type.
final class CdcSource extends PostgresIncrementalSource<Event> {
    private static final long serialVersionUID = 1L;

    private final DeferrableKeys records;

    CdcSource(PostgresSourceConfigFactory config, DeferrableKeys records, WalDialect dialect) {
        super(config, records, new PostgresOffsetFactory(), dialect);
        this.records = records;
    }

    @Override
    protected RecordEmitter<SourceRecords, Event, SourceSplitState> createRecordEmitter(
            SourceConfig config, SourceReaderMetrics metrics) {
        return new PostgresSourceRecordEmitter<>(
                records, metrics, config.isIncludeSchemaChanges(), offsetFactory) {
            @Override
            protected void processElement(
                    SourceRecord record, SourceOutput<Event> output, SourceSplitState split)
                    throws Exception {
                records.releaseIfCommitted(record, output::collect);
                super.processElement(record, output, split);
            }
        };
    }
}
