/** How a service plugs into an endpoint's agent. */
@NullMarked
package io.tickwire.internal.service;

import org.jspecify.annotations.NullMarked;
