package io.tidemark.ingest.poll;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.CapturedRows;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Reads the text of each row by the rules of change messages, and gives changes and rejects. */
final class PageReadOperator extends BaseOperator<PolledPage, Event> {
    private static final long serialVersionUID = 1L;
    private static final Pattern ZERO_DATE = Pattern.compile("0000-|\\d{4}-(00|\\d\\d-00)");

    private final CaptureSpec capture;
    private transient CapturedRows rows;

    PageReadOperator(CaptureSpec capture) {
        this.capture = capture;
    }

    @Initializer
    @Override
    public void open() {
        rows = new CapturedRows(capture);
    }

    @Override
    protected void process(PolledPage page) {
        if (page.kind() == PolledPage.Kind.SNAPSHOT_STARTED
                || page.kind() == PolledPage.Kind.SNAPSHOT_ENDED) {
            emit(SplitEvent.snapshot(0, page.kind() == PolledPage.Kind.SNAPSHOT_STARTED));
        }
        SourceShard shard = capture.shardOf(page.table());
        boolean snapshot = page.kind() == PolledPage.Kind.SNAPSHOT;
        for (PolledRow row : page.rows()) {
            boolean gone = row.kind() == PolledRow.Kind.GONE;
            if (!(gone && snapshot)) {
                JsonNode image = toJson(row);
                rows.read(
                        row.kind() == PolledRow.Kind.PRESENT ? null : image,
                        gone ? null : image,
                        MissingNode.getInstance(),
                        snapshot,
                        new Origin(0, "", 0, row.commitMs(), page.readMs(), shard),
                        this::emit);
            }
        }
    }

    private JsonNode toJson(PolledRow row) {
        ObjectNode image = JsonNodeFactory.instance.objectNode();
        List<RowType.RowField> columns = capture.shape().rowType().getFields();
        for (int i = 0; i < columns.size(); i++) {
            String cell = row.cells().get(i);
            RowType.RowField column = columns.get(i);
            if (cell != null && column.getType().is(LogicalTypeRoot.ARRAY)) {
                image.set(column.getName(), array(cell));
            } else {
                image.put(column.getName(), isZeroDate(cell, column.getType()) ? null : cell);
            }
        }
        return image;
    }

    /** MySQL's log gives NULL for a date with any part zero. */
    private boolean isZeroDate(@Nullable String cell, LogicalType type) {
        return cell != null
                && type.is(LogicalTypeFamily.DATETIME)
                && capture.database().product() == DatabaseProduct.MYSQL
                && ZERO_DATE.matcher(cell).lookingAt();
    }

    private static JsonNode array(String json) {
        try {
            return Json.parse(json.getBytes(UTF_8));
        } catch (MalformedException pastALimit) {
            // As text, it is rejected under its column's name.
            return TextNode.valueOf(json);
        }
    }
}
