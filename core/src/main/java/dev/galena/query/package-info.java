/**
 * The API's values for queries: requests, plans and results. A statement passes through the subpackages
 * {@code analyze}, {@code rewrite}, {@code plan} and {@code execute}; {@code memory} answers them from cuboids in memory.
 */
@NullMarked
package dev.galena.query;

import org.jspecify.annotations.NullMarked;
