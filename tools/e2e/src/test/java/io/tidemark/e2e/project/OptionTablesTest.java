package io.tidemark.e2e.project;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.changelog.ChangelogConnector;
import io.tidemark.common.connector.DatabaseCatalog;
import io.tidemark.common.settings.Settings;
import io.tidemark.e2e.support.Project;
import io.tidemark.ingest.CaptureConnector;
import io.tidemark.ingest.DatabaseOptions;
import io.tidemark.merge.MergeConnector;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.description.TextElement;
import org.apache.flink.util.TimeUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Generates the docs' tables of options from the {@link ConfigOption}s, and keeps the two equal.
 *
 * <p>A description is one line of Markdown. If it ends with "Required." or "Default: ...", that
 * sentence goes into the Default column, in place of the declared default.
 */
class OptionTablesTest {
    private static final String REWRITE = "docs.rewrite";
    private static final Pattern STATED_DEFAULT =
            Pattern.compile("(?<text>.*) (Required|Default: (?<default>.*))\\.");
    private static final Map<Class<?>, String> TYPES =
            Map.of(
                    String.class, "text",
                    Integer.class, "integer",
                    Duration.class, "duration",
                    Boolean.class, "`true`, `false`");

    /** The one table of a page whose first column has this heading. */
    record Table(String page, String heading, List<ConfigOption<?>> options) {
        @Override
        public String toString() {
            return page;
        }
    }

    static final List<Table> TABLES =
            List.of(
                    new Table("docs/capture.md", "Option", new CaptureConnector().options()),
                    new Table("docs/changelog.md", "Option", new ChangelogConnector().options()),
                    new Table("docs/merge.md", "Option", new MergeConnector().options()),
                    new Table("docs/databases.md", "Option", List.of(DatabaseCatalog.SCHEMA)),
                    new Table("docs/mirror.md", "Option", DatabaseOptions.ALL),
                    new Table("docs/scripts.md", "Setting", Settings.ALL));

    @ParameterizedTest
    @FieldSource("TABLES")
    void theTableInTheDocsIsTheGeneratedOne(Table table) throws Exception {
        StringBuilder generated =
                new StringBuilder("| " + table.heading())
                        .append(" | Default | Type or values | Description |\n|---|---|---|---|\n");
        for (ConfigOption<?> option : table.options()) {
            generated.append(row(option));
        }
        Path page = Project.HOME.resolve(table.page());
        Pattern place = Pattern.compile("(?m)^\\| " + table.heading() + " \\|.*\n(\\|.*\n)+");
        if (Boolean.getBoolean(REWRITE)) {
            Files.writeString(
                    page,
                    place.matcher(Files.readString(page))
                            .replaceFirst(Matcher.quoteReplacement(generated.toString())));
        }

        assertThat(place.matcher(Files.readString(page)).results().map(found -> found.group()))
                .as(
                        "The table in %s is generated. Edit the option's description, and rewrite"
                                + " the table with: bin/test --quick -D%s=true",
                        table.page(), REWRITE)
                .containsExactly(generated.toString());
    }

    @Test
    void everyOptionHasADescriptionAndIsInATable() throws Exception {
        List<ConfigOption<?>> listed =
                TABLES.stream().flatMap(table -> table.options().stream()).toList();
        List<ConfigOption<?>> declared = declaredOptions();

        assertThat(declared)
                .as("Add a new option to its connector's options(), or to Settings.ALL")
                .hasSameElementsAs(listed);
        assertThat(Stream.concat(declared.stream(), listed.stream()))
                .filteredOn(option -> description(option).isBlank())
                .extracting(ConfigOption::key)
                .as("Give these options a withDescription(...)")
                .isEmpty();
    }

    /** The constants of the product's classes. The benchmark's options are not for users. */
    private static List<ConfigOption<?>> declaredOptions() throws Exception {
        List<ConfigOption<?>> options = new ArrayList<>();
        for (String module : List.of("common", "jobs", "tools/cli")) {
            try (Stream<Path> files = Files.walk(Project.HOME.resolve(module))) {
                for (Path file : files.toList()) {
                    Matcher source =
                            Pattern.compile(".*/src/main/java/(.*)\\.java").matcher("" + file);
                    if (source.matches()
                            && Files.readString(file).contains("configuration.ConfigOptions")) {
                        addConstants(Class.forName(source.group(1).replace('/', '.')), options);
                    }
                }
            }
        }
        return options;
    }

    private static void addConstants(Class<?> owner, List<ConfigOption<?>> options)
            throws Exception {
        for (Field field : owner.getDeclaredFields()) {
            if (field.getType() == ConfigOption.class && Modifier.isStatic(field.getModifiers())) {
                options.add(
                        (ConfigOption<?>) ReflectionSupport.tryToReadFieldValue(field, null).get());
            }
        }
        for (Class<?> nested : owner.getDeclaredClasses()) {
            addConstants(nested, options);
        }
    }

    private static String row(ConfigOption<?> option) throws Exception {
        String text = description(option);
        String fallback = option.hasDefaultValue() ? asWritten(option.defaultValue()) : "none";
        Matcher stated = STATED_DEFAULT.matcher(text);
        if (stated.matches()) {
            text = stated.group("text");
            fallback = stated.group("default") == null ? "required" : stated.group("default");
        }
        return "| `%s` | %s | %s | %s |\n"
                .formatted(option.key(), fallback, type(option), text.replace("|", "\\|"));
    }

    private static String description(ConfigOption<?> option) {
        return option.description().getBlocks().stream()
                .map(block -> ((TextElement) block).getFormat())
                .collect(joining());
    }

    /** Flink has no public accessor for an option's type. */
    private static String type(ConfigOption<?> option) throws Exception {
        Class<?> type =
                (Class<?>)
                        ReflectionSupport.tryToReadFieldValue(
                                        ConfigOption.class.getDeclaredField("clazz"), option)
                                .get();
        if (type.isEnum()) {
            return Stream.of(type.getEnumConstants())
                    .map(OptionTablesTest::asWritten)
                    .collect(joining(", "));
        }
        assertThat(TYPES).as("the type of " + option.key()).containsKey(type);
        return TYPES.get(type);
    }

    private static String asWritten(Object value) {
        if (value instanceof Duration time) {
            return "`" + (time.isZero() ? "0 s" : TimeUtils.formatWithHighestUnit(time)) + "`";
        }
        return "`"
                + (value instanceof Enum ? value.toString().toLowerCase(Locale.ROOT) : value)
                + "`";
    }
}
