package io.tidemark.merge.table;

import java.io.Serializable;
import java.util.List;

/**
 * How a target belongs to the copy of a whole database, whose tables share a stage and a ledger.
 *
 * @param mirror the name that the ledger has for them all
 * @param comment what the table gets if it has to be created
 * @param newestColumns those of its newest definition, of which the target may be an older one
 */
public record Membership(String mirror, String comment, List<String> newestColumns)
        implements Serializable {}
