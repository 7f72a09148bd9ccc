package io.tidemark.cli.options;

import org.apache.flink.core.execution.SavepointFormatType;
import picocli.CommandLine.Option;

/**
 * The option {@code --canonical}. A native savepoint is RocksDB's own files, so it is taken and
 * restored many times as fast.
 */
public final class SavepointFormat {
    @Option(
            names = "--canonical",
            description =
                    "Takes the savepoint in Flink's slower canonical format, which another state"
                            + " backend can open too.")
    private boolean canonical;

    public SavepointFormatType type() {
        return canonical ? SavepointFormatType.CANONICAL : SavepointFormatType.NATIVE;
    }
}
