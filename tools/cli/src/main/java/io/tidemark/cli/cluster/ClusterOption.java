package io.tidemark.cli.cluster;

import picocli.CommandLine.Option;

/** The option {@code --cluster}. */
final class ClusterOption {
    @Option(
            names = "--cluster",
            required = true,
            paramLabel = "URL",
            description = "The address of Flink's web page, such as http://localhost:8081.")
    private String url = "";

    Cluster connect() {
        return new Cluster(new FlinkRest(url));
    }
}
