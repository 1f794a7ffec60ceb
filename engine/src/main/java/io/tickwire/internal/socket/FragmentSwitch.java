package io.tickwire.internal.socket;

import io.tickwire.internal.host.Route;

/**
 * Don't-fragment is an option of the whole socket, but its users differ: a connection that probes its path needs it,
 * while UDT and unconnected messages may rely on IP fragments. So the option follows the datagram being sent, and is
 * touched only when a large datagram wants the other setting.
 */
public final class FragmentSwitch {
    /** What fits the 576 bytes that every IPv4 host takes whole. Up to here the setting makes no difference. */
    private static final int ALWAYS_FITS_BYTES = 548;

    /** Sets the option on a socket, and tells whether the system took it. */
    public interface Option {
        boolean set(boolean dontFragment);
    }

    private final Option option;
    private final boolean works;
    private boolean dontFragment;

    public FragmentSwitch(Option option) {
        this.option = option;
        works = option.set(true);
        dontFragment = works;
    }

    public boolean works() {
        return works;
    }

    public boolean isWrongFor(Route route, int length) {
        return route.dontFragment != dontFragment && length > ALWAYS_FITS_BYTES && works;
    }

    public void flip() {
        dontFragment = !dontFragment;
        option.set(dontFragment);
    }
}
