/**
 * A gateway that lets browsers, players whose UDP is blocked and servers behind a NAT take part. Start with
 * {@link io.tickwire.gateway.Gateway}. One thread owns all sessions, so nothing here locks.
 */
@NullMarked
package io.tickwire.gateway;

import org.jspecify.annotations.NullMarked;
