package io.tidemark.common.syntax;

import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.syntax.StreamOptions.Trigger;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses a stream's options, which come in any order, and the {@code INTO} that ends them. */
final class OptionsParser {
    private final TokenCursor cursor;
    private Trigger trigger = Trigger.DEFAULT;
    private long maxDelayMs;
    private @Nullable Long watermarkDelayMs;
    private boolean ignoreExpired;
    private boolean ignoreUpdate;
    private boolean fillHistory = true;
    private @Nullable Long deleteMarkMs;
    private @Nullable Long ignoreDeleteAfterMs;

    OptionsParser(TokenCursor cursor) {
        this.cursor = cursor;
    }

    StreamOptions parse() {
        Set<String> seen = new HashSet<>();
        while (!cursor.accept("INTO")) {
            Token start = cursor.peek();
            String option = cursor.accept("IGNORE") ? "IGNORE " + ignoreOption() : plainOption();
            if (!seen.add(option)) {
                throw start.error(option + " is given twice. Remove one.");
            }
        }
        return new StreamOptions(
                trigger,
                maxDelayMs,
                watermarkDelayMs,
                ignoreExpired,
                ignoreUpdate,
                fillHistory,
                deleteMarkMs,
                ignoreDeleteAfterMs);
    }

    /** Reads one option and returns its name. */
    private String plainOption() {
        Token name = cursor.peek();
        if (cursor.accept("TRIGGER")) {
            trigger = trigger();
            maxDelayMs = trigger == Trigger.MAX_DELAY ? DurationParser.readMs(cursor) : 0;
        } else if (cursor.accept("WATERMARK")) {
            watermarkDelayMs = DurationParser.readMs(cursor);
        } else if (cursor.accept("FILL_HISTORY")) {
            fillHistory = flag();
        } else if (cursor.accept("DELETE_MARK")) {
            deleteMarkMs = DurationParser.readMs(cursor);
        } else {
            throw cursor.expected("TRIGGER, WATERMARK, IGNORE, DELETE_MARK, FILL_HISTORY or INTO");
        }
        return name.upperCase();
    }

    private String ignoreOption() {
        Token name = cursor.peek();
        if (cursor.accept("EXPIRED")) {
            ignoreExpired = flag();
        } else if (cursor.accept("UPDATE")) {
            ignoreUpdate = flag();
        } else if (cursor.accept("DELETE")) {
            cursor.expect("AFTER");
            ignoreDeleteAfterMs = DurationParser.readMs(cursor);
        } else {
            throw cursor.expected("EXPIRED, UPDATE or DELETE AFTER");
        }
        return name.upperCase();
    }

    private Trigger trigger() {
        for (Trigger known : Trigger.values()) {
            if (known != Trigger.DEFAULT && cursor.accept(known.name())) {
                return known;
            }
        }
        throw cursor.expected("AT_ONCE, WINDOW_CLOSE, MAX_DELAY or FORCE_WINDOW_CLOSE");
    }

    private boolean flag() {
        if (cursor.atEnd() || !List.of("0", "1").contains(cursor.peek().sql())) {
            throw cursor.expected("0 or 1");
        }
        return cursor.next().value().equals("1");
    }
}
