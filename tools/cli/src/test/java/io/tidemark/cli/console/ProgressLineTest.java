package io.tidemark.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
    private static final String ERASE = "\r\033[K";

    private final ByteArrayOutputStream screen = new ByteArrayOutputStream();
    private final PrintStream stream = new PrintStream(screen, true, UTF_8);

    @Test
    void onATerminalOneLineIsRedrawnWithinItsWidthAndStepsAsideForOtherOutput() {
        Terminal terminal = new Terminal(stream, stream, 8);

        terminal.showUnderWay(List.of("a", "b"));
        terminal.showUnderWay(List.of("a", "b"));
        terminal.showUnderWay(List.of("北京北京北京"));
        terminal.out().println("row");
        terminal.showUnderWay(List.of("c"));
        terminal.warn("late");

        assertThat(screen.toString(UTF_8).split(Pattern.quote(ERASE), -1))
                .containsExactly("", "a; b", "北京北", "row\n", "c", "warning: late\n");
    }

    @Test
    void elsewhereThereAreFewPlainLinesInWhichUsersTextMovesNoCursor() {
        Terminal terminal = new Terminal(stream, stream);

        terminal.showUnderWay(List.of("a\033[2J", "b"));
        terminal.showUnderWay(List.of("too soon"));
        terminal.warn("c\033[2J");

        assertThat(screen.toString(UTF_8).lines())
                .containsExactly("a\\x1b[2J", "b", "warning: c\\x1b[2J");
    }
}
