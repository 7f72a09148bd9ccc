package io.tidemark.cli.console;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.error.UnpublishedTopicException;
import io.tidemark.common.launch.Failure;
import io.tidemark.common.script.Secrets;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.util.function.FunctionUtils;

/**
 * A command's contact with its user: results on standard output, all else on standard error, and
 * Ctrl-C.
 */
public final class Terminal {
    /** The shells' status for a command that Ctrl-C cut short. */
    public static final int INTERRUPTED = 130;

    private final PrintStream out;
    private final ProgressLine line;
    private final Secrets secrets = new Secrets();
    private final CountDownLatch stop = new CountDownLatch(1);

    public Terminal(PrintStream out, PrintStream err) {
        this(out, err, 0);
    }

    /**
     * {@code columns} is the width of the terminal that standard error goes to, or 0 without one.
     */
    public Terminal(PrintStream out, PrintStream err, int columns) {
        this.line = new ProgressLine(err, columns);
        this.out = line.sharedWith(out);
    }

    public PrintStream out() {
        return out;
    }

    public Secrets secrets() {
        return secrets;
    }

    public void progress(String message) {
        line.printAbove(message);
    }

    /** Shows what is under way, in place of what was. It may be called many times a second. */
    public void showUnderWay(List<String> parts) {
        line.show(parts);
    }

    public void warn(String message) {
        line.printAbove(
                secrets.hideInOurs("warning: " + message)
                        .lines()
                        .map(TextWidth::printable)
                        .collect(joining("\n")));
    }

    public void error(String message) {
        line.printAbove("error: " + message);
    }

    /** Prints a failure as one message, and returns its exit status. */
    public int report(Throwable thrown) {
        Failure failure = Failure.logged(thrown, secrets);
        error(
                failure.message()
                        + (failure.explained() ? "" : " (details: " + LogFile.keep() + ")"));
        return failure.status();
    }

    /** What Ctrl-C does. The command then winds down in its own thread. */
    public void requestStop() {
        stop.countDown();
    }

    public boolean isStopping() {
        return stop.getCount() == 0;
    }

    /** Waits at most this long for a request to stop, and says whether there is one. */
    public boolean awaitStop(Duration patience) throws InterruptedException {
        return stop.await(patience.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Plans as soon as the topics that it reads are published. Empty after Ctrl-C. */
    public <T> Optional<T> awaitTopics(Supplier<T> planning) {
        return UnpublishedTopicException.await(
                planning,
                message -> progress(secrets().hideInOurs(message)),
                pause ->
                        !FunctionUtils.uncheckedFunction((Duration time) -> awaitStop(time))
                                .apply(pause));
    }

    public void awaitStop() throws InterruptedException {
        stop.await();
    }
}
