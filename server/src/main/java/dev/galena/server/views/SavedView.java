package dev.galena.server.views;

import java.time.Instant;

/**
 * A view of the console's Explore page, under a name.
 *
 * @param parameters those of the page's address, which only the console interprets
 */
public record SavedView(String id, String owner, String name, String cube, String parameters, Instant savedAt) {}
