package io.tidemark.cli.status;

/**
 * Tells, from one report of a job after the other, when it has read all that was written before
 * some time, and its outputs have got that.
 */
public final class CatchUp {
    /**
     * The next checkpoint may have begun already, the second holds all, and the third follows its
     * commit.
     */
    private static final int CHECKPOINTS_TO_COMMIT = 3;

    private long committedAt = Long.MAX_VALUE;

    public boolean isReached(JobReport job, long writtenBeforeMs) {
        long checkpoint = job.checkpoint() == null ? 0 : job.checkpoint().id();
        if (!job.state().equals(JobReport.RUNNING)
                || checkpoint == 0
                || !job.figures().hasReadUpTo(writtenBeforeMs)) {
            committedAt = Long.MAX_VALUE;
        } else {
            committedAt = Math.min(committedAt, checkpoint + CHECKPOINTS_TO_COMMIT);
        }
        return checkpoint >= committedAt;
    }

    /** Whether it waits only for checkpoints. */
    boolean isCommitting() {
        return committedAt != Long.MAX_VALUE;
    }
}
