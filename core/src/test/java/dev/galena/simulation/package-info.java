/**
 * Runs random histories of source changes, commands and faults, and checks Galena against a reference model.
 *
 * <p>{@code RandomHistory} picks the steps. {@code SimulatedSource} and {@code ExpectedCube} are the model. From them,
 * {@code ExpectedChanges} says what a command must do, and {@code ExpectedAnswers} what a query may return. "The rules"
 * are Galena's documented behaviour.
 */
package dev.galena.simulation;
