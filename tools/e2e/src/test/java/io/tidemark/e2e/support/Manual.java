package io.tidemark.e2e.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The README, the changelog and the pages in docs/. */
public final class Manual {
    private Manual() {}

    public static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Project.HOME.resolve("docs"))) {
            return Stream.concat(
                            Stream.of("README.md", "CHANGELOG.md").map(Project.HOME::resolve),
                            docs.filter(file -> file.toString().endsWith(".md")))
                    .toList();
        }
    }

    /** The first group of each match in a page. */
    public static List<String> matches(String pattern, Path page) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(page))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    /** The fenced code blocks of one language. */
    public static List<String> blocks(String language) throws IOException {
        List<String> blocks = new ArrayList<>();
        for (Path page : pages()) {
            blocks.addAll(matches("(?s)```" + language + "\n(.*?)```", page));
        }
        return blocks;
    }

    /** Each line of the shell blocks once, without its comment. */
    public static List<String> commands() throws IOException {
        return blocks("sh").stream()
                .flatMap(String::lines)
                .map(line -> line.replaceFirst(" +#.*", ""))
                .distinct()
                .toList();
    }
}
