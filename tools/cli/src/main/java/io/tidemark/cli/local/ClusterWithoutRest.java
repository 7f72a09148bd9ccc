package io.tidemark.cli.local;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.dispatcher.DispatcherGateway;
import org.apache.flink.runtime.dispatcher.SessionDispatcherFactory;
import org.apache.flink.runtime.dispatcher.runner.DefaultDispatcherRunnerFactory;
import org.apache.flink.runtime.entrypoint.component.DefaultDispatcherResourceManagerComponentFactory;
import org.apache.flink.runtime.entrypoint.component.DispatcherResourceManagerComponentFactory;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.resourcemanager.StandaloneResourceManagerFactory;
import org.apache.flink.runtime.rest.RestEndpointFactory;
import org.apache.flink.runtime.rest.handler.RestHandlerConfiguration;
import org.apache.flink.runtime.rest.handler.RestHandlerSpecification;
import org.apache.flink.runtime.webmonitor.WebMonitorEndpoint;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInboundHandler;

/**
 * A cluster that only this process can control. Flink's REST API has no login, so any user of the
 * machine could run code through it. Flink always opens its port, so here it has no routes.
 */
final class ClusterWithoutRest extends MiniCluster {
    private static final RestEndpointFactory<DispatcherGateway> NO_ROUTES =
            (configuration,
                    dispatcher,
                    resourceManager,
                    blobs,
                    executor,
                    metrics,
                    election,
                    errors) -> {
                RestHandlerConfiguration handlers =
                        RestHandlerConfiguration.fromConfiguration(configuration);
                return new WebMonitorEndpoint<DispatcherGateway>(
                        dispatcher,
                        configuration,
                        handlers,
                        resourceManager,
                        blobs,
                        executor,
                        metrics,
                        election,
                        RestEndpointFactory.createExecutionGraphCache(handlers),
                        errors) {
                    @Override
                    protected List<Tuple2<RestHandlerSpecification, ChannelInboundHandler>>
                            initializeHandlers(CompletableFuture<String> address) {
                        return new ArrayList<>();
                    }
                };
            };

    ClusterWithoutRest(MiniClusterConfiguration configuration) {
        super(configuration, SharedRpc::borrow);
    }

    @Override
    protected DispatcherResourceManagerComponentFactory
            createDispatcherResourceManagerComponentFactory() {
        return new DefaultDispatcherResourceManagerComponentFactory(
                DefaultDispatcherRunnerFactory.createSessionRunner(
                        SessionDispatcherFactory.INSTANCE),
                StandaloneResourceManagerFactory.getInstance(),
                NO_ROUTES);
    }
}
