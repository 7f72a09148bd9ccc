package io.tidemark.cli.local;

import io.tidemark.cli.console.ProcessFolder;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.util.Reference;
import org.jspecify.annotations.Nullable;

/**
 * Loads Flink's RPC system once for all clusters of this process. Each would otherwise unpack and
 * load 2,000 classes of its own.
 */
final class SharedRpc {
    private static @Nullable RpcSystem loaded;

    private SharedRpc() {}

    static synchronized Reference<RpcSystem> borrow() {
        if (loaded == null) {
            loaded = load();
        }
        return Reference.borrowed(loaded);
    }

    private static RpcSystem load() {
        // Each cluster has two of Pekko's timers, which would wake 100 times a second.
        System.getProperties().putIfAbsent("pekko.scheduler.tick-duration", "100ms");
        return RpcSystem.load(
                new Configuration()
                        .set(CoreOptions.TMP_DIRS, ProcessFolder.own().path().toString()));
    }
}
