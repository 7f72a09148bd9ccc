package io.tidemark.common.sql;

import io.tidemark.common.feed.Feed;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;

/** A feed as the planner sees it. */
class FeedScan implements ScanTableSource {
    final SqlSession session;
    final Feed feed;

    FeedScan(SqlSession session, Feed feed) {
        this.session = session;
        this.feed = feed;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return feed.insertOnly() ? ChangelogMode.insertOnly() : ChangelogMode.all();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        return new DataStreamScanProvider() {
            @Override
            public DataStream<RowData> produceDataStream(
                    ProviderContext provider, StreamExecutionEnvironment environment) {
                return session.scan(feed);
            }

            @Override
            public boolean isBounded() {
                return false;
            }
        };
    }

    @Override
    public DynamicTableSource copy() {
        return new FeedScan(session, feed);
    }

    @Override
    public String asSummaryString() {
        return "tidemark";
    }
}
