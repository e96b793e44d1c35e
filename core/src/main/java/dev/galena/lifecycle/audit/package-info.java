/**
 * Audits a cube: verifies its files against their checksums, and its values against the source. Start at
 * {@code Auditor}.
 */
@NullMarked
package dev.galena.lifecycle.audit;

import org.jspecify.annotations.NullMarked;
