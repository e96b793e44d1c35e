package dev.galena.model.time;

import java.time.temporal.ChronoUnit;

/** A length of calendar time, such as {@code 180d}. */
public record CalendarAge(int amount, ChronoUnit unit) {}
