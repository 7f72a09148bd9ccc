package io.tidemark.cli.local;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;

/** Starts a Flink cluster in this process, on loopback, that is just large enough for one job. */
public final class EmbeddedCluster {
    private EmbeddedCluster() {}

    public static MiniCluster startFor(StreamGraph job, Configuration settings, Path scratch)
            throws Exception {
        Configuration configuration =
                new Configuration(settings)
                        .set(CoreOptions.TMP_DIRS, scratch.toString())
                        .set(WebOptions.TMP_DIR, scratch.toString());
        if (!configuration.contains(HeartbeatManagerOptions.HEARTBEAT_TIMEOUT)) {
            // In one process a missed heartbeat can only mean a pause, as when a laptop sleeps.
            configuration.set(HeartbeatManagerOptions.HEARTBEAT_TIMEOUT, Duration.ofDays(30));
        }
        boolean restIsWanted =
                configuration.contains(RestOptions.PORT)
                        || configuration.contains(RestOptions.BIND_PORT);
        if (!restIsWanted) {
            configuration.set(RestOptions.BIND_PORT, "0");
        }
        // The BLOB server and the REST API do not go by the cluster's common address.
        for (ConfigOption<String> address :
                List.of(JobManagerOptions.BIND_HOST, RestOptions.BIND_ADDRESS)) {
            if (!configuration.contains(address)) {
                configuration.set(address, "127.0.0.1");
            }
        }
        int slots = slotsOf(job);
        if (!configuration.contains(TaskManagerOptions.NETWORK_MEMORY_MIN)) {
            // Every shuffle takes buffers for each pair of subtasks.
            MemorySize network =
                    MemorySize.ofMebiBytes(
                            64 + (long) job.getStreamNodes().size() * slots * slots / 16);
            configuration
                    .set(TaskManagerOptions.NETWORK_MEMORY_MIN, network)
                    .set(TaskManagerOptions.NETWORK_MEMORY_MAX, network);
        }
        MiniClusterConfiguration size =
                new MiniClusterConfiguration.Builder()
                        .setConfiguration(configuration)
                        .setCommonBindAddress("127.0.0.1")
                        .setNumTaskManagers(1)
                        .setNumSlotsPerTaskManager(slots)
                        .build();
        MiniCluster cluster =
                restIsWanted
                        ? new MiniCluster(size, SharedRpc::borrow)
                        : new ClusterWithoutRest(size);
        cluster.start();
        return cluster;
    }

    static int slotsOf(StreamGraph job) {
        return job.getStreamNodes().stream().mapToInt(StreamNode::getParallelism).max().orElse(1);
    }
}
