package io.tidemark.merge.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.error.Causes;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.settings.Settings;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.store.TargetSchema;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TargetLayout;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Brings one table of a mirror to a definition, or refuses with the statement that it takes. */
record CopySetup(MirrorTarget mirror, TargetSchema schema) {
    /** Refuses what no table can be copied under. Changes nothing. */
    void demandOtherSchema(MirrorTable table) throws SQLException {
        if (schema.origin().filter(table.load().origins()::contains).isPresent()) {
            throw mirror.template()
                    .refusal(
                            "the copy would be written into its own source. Give database '%s'"
                                    + " another 'url' or 'schema'.",
                            mirror.template().shape().name());
        }
    }

    /** The same if the table is the copy of one in another database. */
    void demandSameOrigin(MirrorTable table, String comment) {
        if (CopyStamp.in(comment).filter(stamp -> !stamp.isOf(table.load())).isPresent()
                && !table.load().asked()
                && mirror.staleRows() == Settings.StaleRows.AUTO) {
            throw mirror.template()
                    .refusal(
                            "table %s is the copy of a table in another database or schema, so it"
                                + " is left as it is. Correct 'url' and 'schema'. If the new source"
                                + " is meant, start with -D %s=delete to replace its rows, or with"
                                + " -D %2$s=keep to add to them.",
                            mirror.of(table).table(), Settings.STALE_ROWS.key());
        }
    }

    /**
     * The statements that the table needs. It changes nothing.
     *
     * @param comment the table's, which exists
     */
    List<TargetSchema.Alteration> plan(
            MirrorTable next, @Nullable MirrorTable last, List<String> others, String comment)
            throws SQLException {
        MergeTarget target = mirror.of(next);
        CopyStamp due = CopyStamp.in(target.comment()).orElseThrow();
        Optional<CopyStamp> stamp = CopyStamp.in(comment);
        if (!next.isSameLineageAs(last)
                && stamp.filter(found -> found.isAheadOf(due)).isPresent()) {
            // To take the old renames again would move the values of the columns aside.
            throw target.refusal(
                    "table %s has later columns than the topic has given so far. Its changes wait"
                            + " until those have been read.",
                    target.table());
        }
        if (!next.isSameLoadAs(last)) {
            demandSameOrigin(next, comment);
            demandKey(next, last, target);
        }
        boolean ours = TargetLayout.isOurs(comment);
        List<TargetSchema.Alteration> steps =
                new ArrayList<>(
                        new SchemaChange(
                                        schema,
                                        target,
                                        next.withColumns(
                                                next.columns().stream().map(mirror::held).toList()),
                                        last,
                                        others,
                                        ours)
                                .plan());
        if (!ours && !steps.isEmpty()) {
            throw target.refusal(
                    "table %s lacks what its source has, and was not created by Tidemark, which"
                            + " therefore does not alter it. Run %s;",
                    target.table(),
                    steps.stream().map(TargetSchema.Alteration::sql).collect(joining("; ")));
        }
        stamp.map(found -> found.keeps() && found.isOf(next.load()) ? due.keeping() : due)
                .map(CopyStamp::comment)
                .filter(text -> !text.equals(comment))
                .ifPresent(text -> steps.add(schema.setComment(target, text)));
        return steps;
    }

    private void demandKey(MirrorTable next, @Nullable MirrorTable last, MergeTarget target)
            throws SQLException {
        if (!target.shape().hasKey()
                || (next.isSameLineageAs(last)
                        && keyIds(next).equals(keyIds(requireNonNull(last))))) {
            return;
        }
        TargetLayout layout = TargetDialects.of(target).describe().orElseThrow();
        Set<String> key =
                target.tableKey().stream()
                        .map(column -> layout.find(column).map(TargetColumn::name).orElse(column))
                        .collect(toSet());
        if (!layout.uniqueKeys().contains(key)) {
            throw target.refusal(
                    "table %s has another key than its source, %s. To keep its rows and start a new"
                            + " copy, run %s;",
                    target.table(),
                    next.isBag()
                            ? "which has none"
                            : "whose key is (" + String.join(", ", next.key()) + ")",
                    schema.renameTable(
                            next.name(),
                            schema.nameRules()
                                    .withEnding(next.name(), "_until_" + next.load().number())));
        }
    }

    static Set<Integer> keyIds(MirrorTable table) {
        return table.keyPlaces().stream()
                .map(place -> table.columns().get(place).id())
                .collect(toSet());
    }

    /** The types of another's table are left as they are, too. */
    void createTypes(MergeTarget target) throws SQLException {
        if (schema.commentOf(target.table().table()).filter(TargetLayout::isOurs).isPresent()) {
            schema.createTypes(target);
        }
    }

    /** Says whether the table was there. */
    boolean alter(MirrorTable next, @Nullable MirrorTable last, List<String> others)
            throws SQLException {
        MergeTarget target = mirror.of(next);
        String comment = schema.commentOf(next.name()).orElse(null);
        if (comment == null && next.isSameLoadAs(last)) {
            throw target.refusal(
                    "table %s is gone. Bring it back, or start the job that reads the source with"
                            + " --resnapshot for this table.",
                    target.table());
        }
        List<TargetSchema.Alteration> steps =
                comment == null ? List.of() : plan(next, last, others, comment);
        createTypes(target);
        // It has the columns that the table had, and may keep one from being altered.
        boolean dropsView =
                target.strategy() == MergeStrategy.SNAPSHOT
                        && (comment == null ? last != null : !steps.isEmpty());
        run(
                new TargetSchema.Alteration(
                        "",
                        () -> {
                            if (dropsView) {
                                schema.dropView(target);
                            }
                        }),
                target);
        for (TargetSchema.Alteration step : steps) {
            run(step, target);
        }
        return comment != null;
    }

    private static void run(TargetSchema.Alteration step, MergeTarget target) throws SQLException {
        try {
            step.action().run();
        } catch (SQLException e) {
            if (MirroredCopy.isOutage(e)) {
                throw e;
            }
            throw target.refusal(
                    "table %s cannot be altered: %s. Remove what stands in the way%s",
                    target.table(),
                    clauseOf(e),
                    step.sql().isEmpty() ? "." : ", or have its owner run " + step.sql() + ";");
        }
    }

    /** The server's words, to go into a sentence of ours. */
    static String clauseOf(SQLException e) {
        return Causes.withoutSeverity(e).replaceFirst("\\.$", "");
    }
}
