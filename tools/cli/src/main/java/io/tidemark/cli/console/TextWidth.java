package io.tidemark.cli.console;

import static com.ibm.icu.lang.UCharacter.EastAsianWidth.FULLWIDTH;
import static com.ibm.icu.lang.UCharacter.EastAsianWidth.WIDE;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UProperty;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Users' text as a terminal shows it. */
public final class TextWidth {
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    private TextWidth() {}

    /** A value must not be able to move the cursor or start a line. */
    public static String printable(String value) {
        return CONTROL.matcher(value)
                .replaceAll(control -> "\\\\x%02x".formatted((int) control.group().charAt(0)));
    }

    public static int of(String text) {
        return text.codePoints()
                .map(c -> UCharacter.getIntPropertyValue(c, UProperty.EAST_ASIAN_WIDTH))
                .map(kind -> kind == WIDE || kind == FULLWIDTH ? 2 : 1)
                .sum();
    }

    static String cut(String text, int columns) {
        String start = StringUtils.left(text, columns);
        while (of(start) > columns) {
            start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
        }
        return start;
    }
}
