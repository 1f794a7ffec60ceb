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
        public Client(ClientConfig config, Ticket ticket)
        {
            handle = new ClientHandle(
                config ?? throw new ArgumentNullException(nameof(config)),
                ticket ?? throw new ArgumentNullException(nameof(ticket)));
        }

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

        public void Receive()
        {
            Native.tickwire_socket_receive(handle.Socket);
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
            next = new ClientEvent(this, ++EventSerial, fields);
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
            if (data == null)
            {
                throw new ArgumentNullException(nameof(data));
            }
            if (offset < 0 || length < 0 || length > data.Length - offset)
            {
                throw new ArgumentOutOfRangeException(nameof(length), "the message does not lie within the array");
            }
            Result result = length == 0
                ? Native.tickwire_send_with(handle, channel, ref nothing, UIntPtr.Zero, tag, timeToLiveMs)
                : Native.tickwire_send_with(handle, channel, ref data[offset], (UIntPtr)length, tag, timeToLiveMs);
            Native.Require(result > Result.NotOpen ? result : Result.Ok);
            return result;
        }

        public void Flush()
        {
            Native.tickwire_socket_flush(handle.Socket);
            GC.KeepAlive(handle);
        }

        /// <summary>Takes the offer that was just polled. The buffer is pinned until the transfer has ended.</summary>
        public void Accept(byte[] buffer) =>
            handle.Accept(offered, buffer ?? throw new ArgumentNullException(nameof(buffer)));

        /// <summary>Aborts an accepted transfer, and returns false if none of that type is running.</summary>
        public bool Abort(int transfer) => Native.tickwire_abort(handle, transfer) == Result.Ok;

        /// <summary>Moves to a new local port, as when the system reports another network.</summary>
        public void Rebind()
        {
            Native.Require(Native.tickwire_socket_rebind(handle.Socket));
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
