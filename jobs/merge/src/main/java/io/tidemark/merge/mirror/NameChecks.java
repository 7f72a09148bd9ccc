package io.tidemark.merge.mirror;

import static java.util.stream.Collectors.toSet;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.script.Token;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.TargetSchema;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import java.util.Collection;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the names that the target cannot tell apart, or cannot hold. */
record NameChecks(MirrorTarget mirror, TargetSchema.NameRules rules) {
    /** What the target would make of the names that a table takes: its own, and its view's. */
    private Set<String> namesOf(MirrorTable table) {
        MergeTarget target = mirror.of(table);
        return Stream.of(
                        table.name(),
                        target.strategy() == MergeStrategy.SNAPSHOT
                                ? OwnTables.of(target.table(), target).currentView().table()
                                : table.name())
                .map(name -> folded(name, rules.foldsTables()))
                .collect(toSet());
    }

    private String folded(String name, boolean ignoresCase) {
        return rules.withEnding(ignoresCase ? name.toLowerCase(Locale.ROOT) : name, "");
    }

    /** The first collision among these tables, or among the columns of one. */
    Optional<String> collisionIn(Collection<MirrorTable> tables) {
        Map<String, String> taken = new HashMap<>();
        return tables.stream().flatMap(table -> collision(table, taken).stream()).findFirst();
    }

    /** Adds a table to those that have taken names, unless one of its own is among them. */
    Optional<String> collision(MirrorTable table, Map<String, String> taken) {
        Set<String> names = namesOf(table);
        for (String name : names) {
            String other = taken.getOrDefault(name, table.name());
            if (!other.equals(table.name())) {
                return Optional.of(
                        "tables '%s' and '%s' would both need the name '%s' in %s. Rename one, or name it in 'exclude-tables'."
                                .formatted(other, table.name(), name, product()));
            }
        }
        names.forEach(name -> taken.put(name, table.name()));
        Map<String, String> columns = new HashMap<>();
        for (String column : table.names()) {
            String other = columns.put(folded(column, rules.foldsColumns()), column);
            if (other != null) {
                return Optional.of(
                        "columns '%s' and '%s' of table '%s' would have one name in %s. Rename one, or name it in 'exclude-columns'."
                                .formatted(other, column, table.name(), product()));
            }
        }
        return Optional.empty();
    }

    /** What else keeps one table from being copied under its names. */
    Optional<String> obstacle(MirrorTable table) {
        MergeTarget target = mirror.of(table);
        boolean hasView = target.strategy() == MergeStrategy.SNAPSHOT;
        if (!rules.fits(
                hasView
                        ? OwnTables.of(target.table(), target).currentView().table()
                        : table.name())) {
            return Optional.of(
                    "its name is too long for %s%s. Rename it, or name it in 'exclude-tables'."
                            .formatted(
                                    product(), hasView ? ", with the '_current' of its view" : ""));
        }
        return Stream.concat(
                        table.names().stream()
                                .filter(column -> !rules.fits(column))
                                .map(
                                        column ->
                                                "the name of column '%s' is too long for %s. Rename it, or name it in 'exclude-columns'."
                                                        .formatted(column, product())),
                        target.neededColumns().stream()
                                .filter(
                                        own ->
                                                Sql.findColumn(own.columnName(), table.names())
                                                        .isPresent())
                                .map(
                                        own ->
                                                "it has a column '%s', which '%s' fills itself. Name it in 'exclude-columns', or give the table other options by CREATE TABLE %s.%s WITH (...);"
                                                        .formatted(
                                                                own.columnName(),
                                                                target.fillerOf(own),
                                                                mirror.template().shape().name(),
                                                                Token.quote(table.name()))))
                .findFirst();
    }

    private DatabaseProduct product() {
        return mirror.template().database().product();
    }
}
