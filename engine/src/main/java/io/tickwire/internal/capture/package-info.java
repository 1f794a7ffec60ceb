/** Copies connections' datagrams from the agent to a pcap file. */
@NullMarked
package io.tickwire.internal.capture;

import org.jspecify.annotations.NullMarked;
