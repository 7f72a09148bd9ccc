package io.tidemark.merge.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.merge.store.TargetSchema;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out the statements that take a table that exists to a new definition. None loses a value: a
 * column that the source has dropped stays, and gets another name if its own is needed again.
 *
 * <p>A crash may have come after some of them, so each is planned only if the table still needs it.
 */
final class SchemaChange {
    private final TargetSchema schema;
    private final MergeTarget target;
    private final MirrorTable next;
    private final @Nullable MirrorTable last;
    private final boolean ours;

    /** The table's columns with their types, after the statements so far. */
    private final Map<String, String> columns;

    /** Those that it had beside the source's, before any of them. */
    private final Set<String> others;

    private final List<TargetSchema.Alteration> steps = new ArrayList<>();

    /**
     * Takes the definition that the table had last, if that is known, and its other columns then.
     *
     * @param ours whether we have created it
     */
    SchemaChange(
            TargetSchema schema,
            MergeTarget target,
            MirrorTable next,
            @Nullable MirrorTable last,
            List<String> others,
            boolean ours)
            throws SQLException {
        this.schema = schema;
        this.target = target;
        this.next = next;
        this.last = next.isSameLineageAs(last) ? last : null;
        this.ours = ours;
        Comparator<String> names =
                schema.nameRules().foldsColumns()
                        ? String.CASE_INSENSITIVE_ORDER
                        : Comparator.naturalOrder();
        this.columns = new TreeMap<>(names);
        this.columns.putAll(schema.typesOf(next.name()));
        this.others = new TreeSet<>(names);
        this.others.addAll(others);
        dropped().forEach(column -> this.others.add(column.name()));
    }

    private List<MirrorColumn> dropped() {
        return last == null
                ? List.of()
                : last.columns().stream()
                        .filter(column -> next.column(column.id()).isEmpty())
                        .toList();
    }

    /** Refuses a change that the table cannot take, with the statement that mends it. */
    List<TargetSchema.Alteration> plan() throws SQLException {
        Map<String, String> due = schema.dueTypes(target);
        if (ours
                && next.isBag()
                && !dropped().isEmpty()
                && target.strategy() != MergeStrategy.APPEND) {
            // Nothing tells which of the new rows an old one has become.
            String digest = CopyStamp.digest(next.load().id() + "/" + next.revision());
            String archive =
                    schema.nameRules().withEnding(next.name(), "_until_" + digest.substring(0, 8));
            if (schema.commentOf(archive).isEmpty()) {
                steps.add(schema.archive(target, "tidemark_draft_" + digest, archive));
            }
        }
        for (MirrorColumn column : next.columns()) {
            before(column)
                    .filter(old -> !old.name().equals(column.name()))
                    .ifPresent(old -> rename(old.name(), column.name()));
        }
        for (MirrorColumn column : next.columns()) {
            String type = requireNonNull(due.get(column.name()));
            if (before(column).isEmpty() && last != null) {
                vacate(column.name());
            }
            String has =
                    ours
                            ? columns.get(column.name())
                            : Sql.findColumn(column.name(), columns.keySet())
                                    .map(columns::get)
                                    .orElse(null);
            if (has != null) {
                fit(column, has, type);
            } else if (before(column).isPresent() && next.isSameLoadAs(last)) {
                throw target.refusal(
                        "table %s has lost its column '%s'. Start the job that reads the source"
                                + " with --resnapshot for this table.",
                        target.table(), column.name());
            } else {
                columns.put(column.name(), type);
                steps.add(schema.add(target, column, type));
            }
        }
        return steps;
    }

    private Optional<MirrorColumn> before(MirrorColumn column) {
        return last == null ? Optional.empty() : last.column(column.id());
    }

    private void rename(String from, String to) {
        if (columns.containsKey(from)) {
            vacate(to);
            // Or else it has been renamed, and a new column has taken its name. MySQL minds no
            // letter case.
            if (!columns.containsKey(to)
                    || (from.equalsIgnoreCase(to) && schema.nameRules().foldsColumns())) {
                move(from, to);
            } else if (!next.names().contains(from) && ours) {
                move(to, freeName(to, columns.keySet()));
                move(from, to);
            }
        }
    }

    private void vacate(String name) {
        String aside = freeName(name, others);
        if (ours
                && others.contains(name)
                && columns.containsKey(name)
                && !columns.containsKey(aside)) {
            move(name, aside);
        }
    }

    private String freeName(String name, Set<String> taken) {
        return IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> schema.nameRules().withEnding(name, "_dropped_" + number))
                .filter(free -> !taken.contains(free) && !next.names().contains(free))
                .findFirst()
                .orElseThrow();
    }

    private void move(String from, String to) {
        columns.put(to, requireNonNull(columns.remove(from)));
        steps.add(schema.rename(target, from, to));
    }

    /**
     * A type that the source has narrowed stays as it is. The owner of another's table has chosen
     * its types.
     */
    private void fit(MirrorColumn column, String has, String due) {
        DatabaseProduct product = target.database().product();
        Capacity now = Capacity.of(has, product);
        Capacity needed = Capacity.of(due, product);
        boolean retyped =
                before(column)
                        .filter(old -> !old.nativeType().name().equals(column.nativeType().name()))
                        .isPresent();
        if (now.holds(needed) || !(ours || retyped)) {
            return;
        }
        Optional<String> wider =
                needed.holds(now) ? Optional.of(due) : Capacity.union(has, due, product);
        if (wider.isPresent()) {
            steps.add(schema.retype(target, column, wider.get()));
        } else if (ours) {
            throw target.refusal(
                    "column '%s' of table %s is %s, and its source is now %s, which may not hold"
                            + " its values. If it does, run %s;",
                    column.name(),
                    target.table(),
                    has,
                    due,
                    Stream.concat(steps.stream(), Stream.of(schema.retype(target, column, due)))
                            .map(TargetSchema.Alteration::sql)
                            .collect(joining("; ")));
        }
    }
}
