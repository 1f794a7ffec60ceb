using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Tickwire
{
    /// <summary>
    /// The calls of tickwire.h. Every argument is blittable and nothing calls back, so an ahead-of-time build needs no
    /// generated code.
    /// </summary>
    internal static class Native
    {
#if (TICKWIRE_STATIC || UNITY_IOS || UNITY_TVOS || UNITY_VISIONOS) && !UNITY_EDITOR
        private const string Library = "__Internal";
#else
        private const string Library = "libtickwire"; // On Windows, "tickwire" could be an assembly of this binding.
#endif
        private const CallingConvention Cdecl = CallingConvention.Cdecl;

        /// <summary>The size of a tickwire_ticket, whose fields only the library reads.</summary>
        internal const int TicketBytes = 1320;

        [StructLayout(LayoutKind.Sequential)]
        internal struct ChannelFields
        {
            public IntPtr Name;
            public int Mode, Priority, TimeToLiveMs, WithoutRepeats;
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct ConfigFields
        {
            public IntPtr Protocol, Channels, JoinPayload;
            public int ChannelCount, JoinPayloadBytes, MaxMessageBytes, WindowBlocks;
            public int ConnectTimeoutMs, IdleTimeoutMs, CloseTimeoutMs;
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Route
        {
            public int Connection, Path, Attempt;
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct EventFields
        {
            public long Tag, ArrivalNs;
            public IntPtr Data;
            public int Type, Code, Channel, Transfer, Bytes, TotalBytes, Unconfirmed;
        }

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern IntPtr tickwire_result_text(Result result);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Result tickwire_ticket_parse([In, Out] int[] ticket, byte[] text);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Result tickwire_ticket_make(
            [In, Out] int[] ticket, byte[] address, int trust, byte[] key);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Result tickwire_ticket_redirect([In, Out] int[] ticket, byte[] address);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Result tickwire_create(
            out IntPtr client, ref ConfigFields config, int[] ticket, long nowNs);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tickwire_destroy(IntPtr client);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Result tickwire_send_on(
            SafeHandle client, int connection, int channel, ref byte data, UIntPtr bytes, long tag, int timeToLiveMs);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tickwire_close(SafeHandle client, byte[] reason);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int tickwire_poll(SafeHandle client, out EventFields fields);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Result tickwire_accept(SafeHandle client, IntPtr buffer, UIntPtr capacity);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Result tickwire_abort(SafeHandle client, int transfer);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tickwire_get_stats(SafeHandle client, out Stats stats);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Retry tickwire_cause_retry(CloseCause cause);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Result tickwire_gateway_parse([In, Out] byte[] gateway, byte[] text);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern long tickwire_delivered_tag(SafeHandle client, int channel);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Result tickwire_follow(
            SafeHandle client, int[] ticket, byte[] payload, UIntPtr payloadBytes, out int connection);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Result tickwire_decline(SafeHandle client, byte[] reason);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int tickwire_event_connection(SafeHandle client);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int tickwire_server_clock(SafeHandle client, long nowNs, out ServerClock clock);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tickwire_quit(SafeHandle client, byte[] reason);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tickwire_advance(SafeHandle client, long nowNs);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern UIntPtr tickwire_route_output(
            SafeHandle client, out Route route, ref byte datagram, long nowNs);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Result tickwire_route_input(
            SafeHandle client, ref Route route, ref byte datagram, UIntPtr bytes, long arrivalNs);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tickwire_route_moved(SafeHandle client, ref Route route);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tickwire_route_unreachable(SafeHandle client, ref Route route, byte[] why);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int tickwire_route_is_needed(SafeHandle client, ref Route route);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern long tickwire_now_ns();

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Result tickwire_socket_open(out IntPtr socket, SafeHandle client, int[] ticket);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tickwire_socket_destroy(IntPtr socket);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tickwire_socket_receive(IntPtr socket);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tickwire_socket_flush(IntPtr socket);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Result tickwire_socket_rebind(IntPtr socket);

        /// <summary>Returns UTF-8 with a zero at its end, which .NET Standard 2.0 cannot marshal by itself.</summary>
        internal static byte[] ToUtf8(string text, string name)
        {
            if (text == null)
            {
                throw new ArgumentNullException(name);
            }
            if (text.IndexOf('\0') >= 0)
            {
                throw new ArgumentException("a text must not hold the character U+0000", name);
            }
            return Encoding.UTF8.GetBytes(text + "\0");
        }

        internal static void RequireWithin(byte[] data, int offset, int length)
        {
            if (data == null)
            {
                throw new ArgumentNullException(nameof(data));
            }
            if (offset < 0 || length < 0 || length > data.Length - offset)
            {
                throw new ArgumentOutOfRangeException(nameof(length), "the bytes do not lie within the array");
            }
        }

        internal static void Require(Result result)
        {
            if (result != Result.Ok)
            {
                throw new TickwireException(result, Marshal.PtrToStringAnsi(tickwire_result_text(result)));
            }
        }
    }
}
