package io.tidemark.merge;

import io.tidemark.common.launch.ClusterJob;

/** The main class of {@code tidemark-merge.jar}. */
public final class MergeJob {
    private MergeJob() {}

    public static void main(String[] args) throws Exception {
        ClusterJob.main(args);
    }
}
