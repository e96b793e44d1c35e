package dev.galena.query;

import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import java.util.List;
import java.util.Optional;

/**
 * A name that SQL can select from: a table, or a cube's view.
 *
 * @param fault the error that prevents reading it now; it then has no columns
 */
public record Queryable(String name, boolean cube, List<Field> columns, Optional<GalenaException> fault) {}
