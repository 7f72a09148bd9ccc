package io.tidemark.bench.speed.database;

import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.race.RowReceiver;
import io.tidemark.bench.speed.workload.StockTables;
import io.tidemark.bench.speed.workload.Workload;
import java.net.URI;
import java.util.Properties;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.cdc.connectors.postgres.source.PostgresSourceBuilder.PostgresIncrementalSource;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.util.Collector;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Flink CDC's own source, with no more around it than makes rows of its inserts. */
final class BareCdc {
    private BareCdc() {}

    static FlinkJob start(Postgres.Scratch database, RowReceiver rows) throws Exception {
        URI server = URI.create(database.url().substring("jdbc:".length()));
        Properties debezium = new Properties();
        // As ours has it.
        debezium.setProperty("poll.interval.ms", "50");
        Source<RowData, ?, ?> source =
                PostgresIncrementalSource.<RowData>builder()
                        .hostname(server.getHost())
                        .port(server.getPort())
                        .username(Postgres.USER)
                        .password("")
                        .database(database.name())
                        .tableList("public.readings")
                        .slotName(database.name())
                        .decodingPluginName("pgoutput")
                        .debeziumProperties(debezium)
                        .deserializer(new Inserts())
                        .build();
        StockTables.writeTo(rows);
        return FlinkJob.ofStock(
                environment ->
                        StockTables.write(
                                environment.fromSource(
                                        source, WatermarkStrategy.noWatermarks(), "readings")),
                FlinkJob.CHECKPOINT_EACH_SECOND);
    }

    private record Inserts() implements DebeziumDeserializationSchema<RowData> {
        @Override
        public void deserialize(SourceRecord record, Collector<RowData> out) {
            Struct row = ((Struct) record.value()).getStruct("after");
            out.collect(
                    GenericRowData.of(
                            row.getInt64("id"),
                            row.getInt32("meter"),
                            TimestampData.fromEpochMillis(row.getInt64("ts")),
                            row.getFloat64("voltage")));
        }

        @Override
        public TypeInformation<RowData> getProducedType() {
            return InternalTypeInfo.of(Workload.ROW);
        }
    }
}
