package io.tidemark.ingest;

import io.tidemark.common.launch.ClusterJob;

/** The main class of {@code tidemark-ingest.jar}. */
public final class IngestJob {
    private IngestJob() {}

    public static void main(String[] args) throws Exception {
        ClusterJob.main(args);
    }
}
