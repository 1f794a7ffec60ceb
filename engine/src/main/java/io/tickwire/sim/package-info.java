/**
 * Runs real endpoints on a virtual clock and a seeded network, so that a test of an hour on a bad link takes a moment
 * and fails the same way every time. Start with {@link io.tickwire.sim.Simulation}. A simulation and everything made
 * from it belong to one thread.
 */
@NullMarked
package io.tickwire.sim;

import org.jspecify.annotations.NullMarked;
