package io.tidemark.ingest;

import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.ingest.table.TableChoice;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.jspecify.annotations.Nullable;

/** The options by which a {@code capture} database chooses its tables and columns. */
public final class DatabaseOptions {
    static final ConfigOption<String> TABLES =
            ConfigOptions.key("tables")
                    .stringType()
                    .defaultValue(".*")
                    .withDescription(
                            "A regular expression. The database has the tables whose whole name"
                                    + " matches.");
    static final ConfigOption<String> EXCLUDE_TABLES =
            ConfigOptions.key("exclude-tables")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "A regular expression. It leaves out the tables whose whole name"
                                    + " matches.");
    static final ConfigOption<String> EXCLUDE_COLUMNS =
            ConfigOptions.key("exclude-columns")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "A regular expression over `table.column`, such as"
                                + " `users\\.bio|.*\\.password`. No query reads such a column, and"
                                + " it reaches no state, topic or target.");

    public static final List<ConfigOption<?>> ALL =
            List.of(TABLES, EXCLUDE_TABLES, EXCLUDE_COLUMNS);

    private static final String NOTHING = "(?!)";

    private DatabaseOptions() {}

    /** The tables of a schema, or of the URL's own for null. */
    static TableChoice tables(DeclaredTable database, @Nullable String schema) {
        // A choice takes an escaped dot for the end of a schema's name.
        String names =
                "(?!(?:%s)$)(?:%s)"
                        .formatted(regex(database, EXCLUDE_TABLES), regex(database, TABLES))
                        .replace("\\.", "\\x{2e}");
        return new TableChoice(
                schema == null ? names : TableChoice.literal(schema) + "\\." + names, true);
    }

    static Pattern excludedColumns(DeclaredTable database) {
        return Pattern.compile(regex(database, EXCLUDE_COLUMNS));
    }

    private static String regex(DeclaredTable database, ConfigOption<String> option) {
        try {
            return Pattern.compile(requireNonNullElse(database.get(option), NOTHING)).pattern();
        } catch (PatternSyntaxException e) {
            throw database.error(
                    option.key(),
                    "'%s' is no regular expression: %s. Write one such as 'orders|items_.*'."
                            .formatted(option.key(), e.getDescription()));
        }
    }
}
