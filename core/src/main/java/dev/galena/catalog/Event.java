package dev.galena.catalog;

import dev.galena.model.TimeRange;
import java.util.Map;
import java.util.Optional;

/**
 * One entry of a cube's history.
 *
 * @param at an ISO instant
 * @param action {@code built}, {@code removed}, {@code merged}, {@code expired}, {@code dropped}, {@code sealed} or
 *     {@code unsealed}
 * @param why a short word, such as {@code new} or {@code dimension}
 * @param cause which files or which dimension keys, if any
 * @param before for a single period, its earlier totals by measure and its {@code source_rows}; empty if there were
 *     none
 * @param after the same totals after the event
 * @param user who made the change; absent in entries that the first release wrote
 */
public record Event(
        String at,
        String action,
        TimeRange range,
        String why,
        String cause,
        Map<String, String> before,
        Map<String, String> after,
        Optional<String> user) {
    public Event {
        // A merge changes no total. The commit that makes it may also rebuild a period, but that has its own event.
        before = action.equals("merged") ? after : before;
    }
}
