package io.tidemark.watermark;

import io.tidemark.common.launch.ClusterJob;

/** The main class of {@code tidemark-watermark.jar}. */
public final class WatermarkJob {
    private WatermarkJob() {}

    public static void main(String[] args) throws Exception {
        ClusterJob.main(args);
    }
}
