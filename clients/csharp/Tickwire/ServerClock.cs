using System.Runtime.InteropServices;

namespace Tickwire
{
    /// <summary>The server's time, and the most that it is wrong by.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct ServerClock
    {
        public readonly long TimeNs, ErrorNs;
    }
}
