package dev.galena.simulation;

/** An exception that Galena does not expect, so that an update stops without cleaning up. */
final class SimulatedCrash extends RuntimeException {
    private static final long serialVersionUID = 1L;
}
