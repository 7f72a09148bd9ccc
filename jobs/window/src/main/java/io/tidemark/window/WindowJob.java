package io.tidemark.window;

import io.tidemark.common.launch.ClusterJob;

/** The main class of {@code tidemark-window.jar}. */
public final class WindowJob {
    private WindowJob() {}

    public static void main(String[] args) throws Exception {
        ClusterJob.main(args);
    }
}
