using System;

namespace Tickwire
{
    /// <summary>
    /// A connection to a Tickwire server. Once a frame: <see cref="Receive"/>, <see cref="Poll"/> until it is false,
    /// send, and <see cref="Flush"/>. None of those blocks or makes garbage. Use it from one thread at a time.
    /// </summary>
    public sealed class Client : IDisposable
    {
        public const long NoReceipt = long.MinValue;

        private readonly ClientHandle handle;
        private int offered;
        private int ended = -1;
        private byte nothing;

        /// <summary>Starts to connect. It blocks only if the ticket's host is a name to look up.</summary>
        public Client(ClientConfig config, Ticket ticket) : this(config, ticket, true)
        {
        }

        private Client(ClientConfig config, Ticket ticket, bool withSocket)
        {
            handle = new ClientHandle(
                config ?? throw new ArgumentNullException(nameof(config)),
                ticket ?? throw new ArgumentNullException(nameof(ticket)),
                withSocket);
            Carrier = withSocket ? null : new Carrier(handle);
        }

        /// <summary>Takes the place of <see cref="Flush"/> in a client without a socket, and else is null.</summary>
        public Carrier Carrier { get; }

        /// <summary>The number of the connection that sends go to.</summary>
        public int Connection { get; private set; }

        /// <summary>The clock of arrival times and of the clock offset.</summary>
        public static long NowNs => Native.tickwire_now_ns();

        public Stats Stats
        {
            get
            {
                Native.tickwire_get_stats(handle, out Stats stats);
                return stats;
            }
        }

        /// <summary>Changes whenever the last event's bytes stop being valid.</summary>
        internal long EventSerial { get; private set; }

        private IntPtr Socket =>
            Carrier == null ? handle.Socket : throw new InvalidOperationException("the game carries the datagrams");

        /// <summary>Starts to connect through a <see cref="Tickwire.Carrier"/>, with no socket and no lookup.</summary>
        public static Client WithoutSocket(ClientConfig config, Ticket ticket) => new Client(config, ticket, false);

        public void Receive()
        {
            if (Carrier == null)
            {
                Native.tickwire_socket_receive(Socket);
            }
            else
            {
                Native.tickwire_advance(handle, NowNs);
            }
            GC.KeepAlive(handle);
        }

        /// <summary>Takes the next event. The last is always one <see cref="ClientEventType.Close"/>.</summary>
        public bool Poll(out ClientEvent next)
        {
            if (ended >= 0)
            {
                handle.Unpin(ended);
            }
            bool found = Native.tickwire_poll(handle, out Native.EventFields fields) != 0;
            next = new ClientEvent(this, ++EventSerial, Native.tickwire_event_connection(handle), fields);
            Connection = next.Type == ClientEventType.Switched ? next.Connection : Connection;
            offered = next.Type == ClientEventType.Offer ? next.Transfer : offered;
            ended = next.Type == ClientEventType.Completed || next.Type == ClientEventType.Aborted ? next.Transfer : -1;
            return found;
        }

        /// <summary>
        /// Copies a message. A tag comes back in exactly one receipt, and a time to live of 0 means the channel's.
        /// </summary>
        /// <returns>Ok, BackPressured, TooLarge or NotOpen. Anything else is a mistake, and throws.</returns>
        public Result Send(int channel, byte[] data, int offset, int length, long tag = NoReceipt, int timeToLiveMs = 0)
        {
            return SendOn(Connection, channel, data, offset, length, tag, timeToLiveMs);
        }

        /// <summary>Sends on a chosen connection, as to answer a call from a server that is being left.</summary>
        public Result SendOn(
            int connection, int channel, byte[] data, int offset, int length,
            long tag = NoReceipt, int timeToLiveMs = 0)
        {
            Native.RequireWithin(data, offset, length);
            var bytes = (UIntPtr)length;
            Result result = length == 0
                ? Native.tickwire_send_on(handle, connection, channel, ref nothing, bytes, tag, timeToLiveMs)
                : Native.tickwire_send_on(handle, connection, channel, ref data[offset], bytes, tag, timeToLiveMs);
            Native.Require(result > Result.NotOpen ? result : Result.Ok);
            return result;
        }

        /// <summary>Returns the tag of the channel's latest message that the server has, or NoReceipt.</summary>
        public long DeliveredTag(int channel) => Native.tickwire_delivered_tag(handle, channel);

        /// <summary>Returns false until a round trip after the open or a switch.</summary>
        public bool TryGetServerClock(out ServerClock clock) =>
            Native.tickwire_server_clock(handle, NowNs, out clock) != 0;

        public void Flush()
        {
            Native.tickwire_socket_flush(Socket);
            GC.KeepAlive(handle);
        }

        /// <summary>
        /// Starts to join the server of the redirect that was just polled, or that of another ticket, and returns the
        /// new connection's number. One <see cref="ClientEventType.Switched"/> or Stayed follows.
        /// </summary>
        public int Follow(byte[] joinPayload = null, Ticket ticket = null)
        {
            var payloadBytes = (UIntPtr)(joinPayload?.Length ?? 0);
            Native.Require(Native.tickwire_follow(handle, ticket?.Fields, joinPayload, payloadBytes, out int number));
            return number;
        }

        /// <summary>Turns the redirect that was just polled down. The server sees the reason.</summary>
        public void Decline(string reason) =>
            Native.Require(Native.tickwire_decline(handle, Native.ToUtf8(reason, nameof(reason))));

        /// <summary>Takes the offer that was just polled. The buffer is pinned until the transfer has ended.</summary>
        public void Accept(byte[] buffer) =>
            handle.Accept(offered, buffer ?? throw new ArgumentNullException(nameof(buffer)));

        /// <summary>Aborts an accepted transfer, and returns false if none of that type is running.</summary>
        public bool Abort(int transfer) => Native.tickwire_abort(handle, transfer) == Result.Ok;

        /// <summary>Moves to a new local port, as when the system reports another network.</summary>
        public void Rebind()
        {
            Native.Require(Native.tickwire_socket_rebind(Socket));
            GC.KeepAlive(handle);
        }

        /// <summary>Delivers what both ends have queued. Keep the frames going until the close event.</summary>
        public void Close(string reason = "") => Native.tickwire_close(handle, Native.ToUtf8(reason, nameof(reason)));

        /// <summary>Ends at once, with no resends, tells the server, and frees everything.</summary>
        public void Dispose()
        {
            EventSerial++;
            handle.Dispose();
        }
    }
}
