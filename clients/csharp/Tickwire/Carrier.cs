using System;

namespace Tickwire
{
    /// <summary>
    /// The datagrams of a client whose game carries them, as over an engine's WebSocket. Each connection needs a
    /// WebSocket of its own: number 0 at first, and then what <see cref="Client.Follow"/> returns.
    /// </summary>
    public sealed class Carrier
    {
        public const int MaxDatagramBytes = 1200;

        private readonly ClientHandle handle;

        internal Carrier(ClientHandle handle)
        {
            this.handle = handle;
        }

        /// <summary>Takes a datagram, before <see cref="Client.Receive"/>. Returns false if it was dropped.</summary>
        public bool Input(int connection, byte[] datagram, int offset, int length)
        {
            Native.RequireWithin(datagram, offset, length);
            var route = new Native.Route { Connection = connection };
            return length > 0 && Result.Ok ==
                Native.tickwire_route_input(handle, ref route, ref datagram[offset], (UIntPtr)length, Client.NowNs);
        }

        /// <summary>Writes the next datagram and returns its length. At a frame's end, call it until it is 0.</summary>
        public int Output(byte[] datagram, out int connection)
        {
            Native.RequireWithin(datagram, 0, MaxDatagramBytes);
            int length;
            Native.Route route;
            do
            {
                length = (int)Native.tickwire_route_output(handle, out route, ref datagram[0], Client.NowNs);
            }
            while (length > 0 && route.Path != 0); // Trials of other paths are for UDP.
            connection = route.Connection;
            return length;
        }

        /// <summary>Returns false once the connection's WebSocket can be closed.</summary>
        public bool IsNeeded(int connection)
        {
            var route = new Native.Route { Connection = connection };
            return Native.tickwire_route_is_needed(handle, ref route) != 0;
        }

        /// <summary>Says that the connection has a new WebSocket, which has just opened.</summary>
        public void Moved(int connection)
        {
            var route = new Native.Route { Connection = connection };
            Native.tickwire_route_moved(handle, ref route);
        }

        /// <summary>Says that a datagram cannot be sent. A join that keeps meeting this ends as unreachable.</summary>
        public void Unreachable(int connection, string why)
        {
            var route = new Native.Route { Connection = connection };
            Native.tickwire_route_unreachable(handle, ref route, Native.ToUtf8(why, nameof(why)));
        }

        /// <summary>Ends at once. Send the output, which tells the server, and then dispose of the client.</summary>
        public void Quit() => Native.tickwire_quit(handle, null);
    }
}
