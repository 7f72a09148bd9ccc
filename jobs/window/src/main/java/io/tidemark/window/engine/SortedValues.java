package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Entry;
import io.tidemark.window.aggregate.NumberKind;
import io.tidemark.window.kind.WindowSpan;
import io.tidemark.window.tree.HeapBudget;
import io.tidemark.window.tree.RangeHints;
import io.tidemark.window.tree.Tree;
import io.tidemark.window.tree.TreeLayout;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values of one window in their own order, for a function that no summary can answer. It
 * follows the changes inside that window, and is moved to another by adding and removing the rows
 * in which the two differ. So a window that grows or slides pays for each row twice at most,
 * whatever its size.
 */
final class SortedValues {
    private final Aggregate aggregate;
    private final TreeLayout rowLayout;
    private final Tree rows;
    private final Tree values;

    /** The ranks of the rows whose values it holds. */
    private long from;

    private long to;

    SortedValues(Aggregate aggregate, TreeLayout rowLayout, Tree rows, Tree values) {
        this.aggregate = aggregate;
        this.rowLayout = rowLayout;
        this.rows = rows;
        this.values = values;
    }

    static TreeLayout layoutFor(Aggregate aggregate, HeapBudget heap) {
        Aggregate.Argument bareValue = new Aggregate.Argument(0, NumberKind.NONE, 0);
        return aggregate.kind() == Aggregate.Kind.PERCENTILE
                ? TreeLayout.plain(heap)
                : new TreeLayout(
                        heap,
                        List.of(Aggregate.of(aggregate.kind(), bareValue, aggregate.label())),
                        1,
                        null,
                        RangeHints.UNKNOWN);
    }

    /** Called before a row is added to the rows, or removed from them. */
    void follow(byte[] entry, boolean added) {
        if (from == to) {
            return;
        }
        long rank = rows.rank(entry);
        int sign = added ? 1 : -1;
        if (rank < from) {
            from += sign;
            to += sign;
        } else if (rank < to) {
            to += sign;
            change(entry, added);
        }
    }

    /** Called before the first rows are removed. */
    void followRemovalOfFirst(long count) {
        moveTo(Math.max(from, count), Math.max(to, count));
        from -= count;
        to -= count;
    }

    void result(WindowSpan window, ByteWriter out) {
        moveTo(window.from(), window.to());
        if (aggregate.kind() == Aggregate.Kind.PERCENTILE) {
            percentile(out);
        } else if (aggregate.output() == aggregate.column() || values.size() == 0) {
            values.summary().results(out);
        } else {
            out.append(
                    Entry.copyOfValue(
                            lastRowWith(values.summary().results(new ByteWriter()).toArray()),
                            aggregate.output()));
        }
    }

    private void percentile(ByteWriter out) {
        if (values.size() == 0) {
            out.writeNull();
            return;
        }
        double place = aggregate.parameter() / 100 * (double) (values.size() - 1);
        long below = (long) place;
        double low = valueAt(below);
        double high = valueAt((long) Math.ceil(place));
        out.writeDouble(NumberKind.between(low, high, place - (double) below, 1));
    }

    private double valueAt(long rank) {
        return aggregate.argument().readDouble(new ByteReader(values.get(rank)));
    }

    private byte[] lastRowWith(byte[] value) {
        long rank = to - 1;
        while (!Arrays.equals(valueOf(rows.get(rank)), value)) {
            rank--;
        }
        return rows.get(rank);
    }

    private void moveTo(long newFrom, long newTo) {
        if (from == to || Math.abs(newFrom - from) + Math.abs(newTo - to) > newTo - newFrom) {
            values.removeFirst(values.size());
            from = newFrom;
            to = newFrom;
        }
        while (to < newTo) {
            change(rows.get(to++), true);
        }
        while (from > newFrom) {
            change(rows.get(--from), true);
        }
        while (to > newTo) {
            change(rows.get(--to), false);
        }
        while (from < newFrom) {
            change(rows.get(from++), false);
        }
    }

    private void change(byte[] entry, boolean added) {
        byte[] value = valueOf(entry);
        if (value != null && added) {
            values.add(value);
        } else if (value != null) {
            values.remove(value);
        }
    }

    private byte @Nullable [] valueOf(byte[] entry) {
        return aggregate.takes(rowLayout.view(entry))
                ? Entry.copyOfValue(entry, aggregate.column())
                : null;
    }

    void save(ByteWriter out) {
        values.save(out.writeLong(from).writeLong(to));
    }

    void read(ByteReader in) {
        from = in.readLong();
        to = in.readLong();
        values.read(in);
    }
}
