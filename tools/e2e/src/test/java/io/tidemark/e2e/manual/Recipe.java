package io.tidemark.e2e.manual;

import static java.util.stream.Collectors.joining;

import io.tidemark.e2e.support.Manual;
import io.tidemark.e2e.support.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A recipe of the manual, whose script is read from the page. */
enum Recipe {
    REVENUE("Revenue over a join", "src", "dw"),
    CONSUMPTION("A meter's consumption", "src", "dw"),
    SILENCE("An alert on silence", "src", "dw"),
    DATABASE("A whole database", "src"),
    PURGE("Purging the source", "src", "dw"),
    DEBEZIUM("Reading Debezium", "dw"),
    CSV("Reading a CSV file", "dw"),
    CHANGE("Changing a running query");

    static final Path PAGE = Project.HOME.resolve("docs/recipes.md");

    private final String heading;
    private final String databases;

    /** Takes the databases that it keeps of the page's first two statements. */
    Recipe(String heading, String... databases) {
        this.heading = heading;
        this.databases = String.join("|", databases);
    }

    String heading() {
        return heading;
    }

    String script() throws IOException {
        return Stream.concat(
                        blockAfter("# Recipes")
                                .lines()
                                .filter(
                                        line ->
                                                line.matches(
                                                        "CREATE DATABASE (" + databases + ") .*")),
                        Stream.of(blockAfter("## " + heading)))
                .collect(joining("\n"));
    }

    private static String blockAfter(String heading) throws IOException {
        return Manual.matches("(?s)" + Pattern.quote(heading) + "\n.*?```sql\n(.*?)```", PAGE)
                .get(0);
    }
}
