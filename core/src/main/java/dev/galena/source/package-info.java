/**
 * The contract that each kind of table implements, which starts at {@link dev.galena.source.Connector}, and the change
 * detection that all kinds share. The connectors are in the subpackages.
 */
@NullMarked
package dev.galena.source;

import org.jspecify.annotations.NullMarked;
