package io.tidemark.common.sql;

import io.tidemark.common.input.TableInput;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;

/** Presents a {@link TableInput} to Flink's planner as a table source. */
class InputScan implements ScanTableSource {
    final SqlSession session;
    final TableInput input;

    InputScan(SqlSession session, TableInput input) {
        this.session = session;
        this.input = input;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return input.insertOnly() ? ChangelogMode.insertOnly() : ChangelogMode.all();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        return new DataStreamScanProvider() {
            @Override
            public DataStream<RowData> produceDataStream(
                    ProviderContext provider, StreamExecutionEnvironment environment) {
                return rows();
            }

            @Override
            public boolean isBounded() {
                return false;
            }
        };
    }

    DataStream<RowData> rows() {
        return session.scan(input, null);
    }

    @Override
    public DynamicTableSource copy() {
        return new InputScan(session, input);
    }

    @Override
    public String asSummaryString() {
        return "tidemark";
    }
}
