package dev.galena.catalog;

import java.util.List;

/**
 * The files of the keys with which a layer's periods joined one table. Each key has a digest of the rows that it
 * matched, which shows later whether a change to that table makes a period stale.
 *
 * @param attributes the columns of the joined table that the digests cover
 * @param unmatched the keys that matched no row. They have a file of their own, because new dimension keys can affect
 *     only these.
 */
public record JoinKeys(String join, List<String> attributes, StoredFile matched, StoredFile unmatched) {}
