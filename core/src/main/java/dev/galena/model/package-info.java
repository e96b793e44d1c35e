/**
 * The model: the definitions in galena.yaml as records, and the binders that check a {@link CubeDefinition} against its
 * tables' columns to make a {@link Cube}. The file itself is read in {@code model.yaml}.
 */
@NullMarked
package dev.galena.model;

import org.jspecify.annotations.NullMarked;
