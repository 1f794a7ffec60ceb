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
        internal static extern Result tickwire_send_with(
            SafeHandle client, int channel, ref byte data, UIntPtr bytes, long tag, int timeToLiveMs);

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

        internal static void Require(Result result)
        {
            if (result != Result.Ok)
            {
                throw new TickwireException(result, Marshal.PtrToStringAnsi(tickwire_result_text(result)));
            }
        }
    }
}
