using System;

namespace Tickwire
{
    // The values are those of tickwire.h, which also says what they mean.

    public enum Result
    {
        Ok, BackPressured, TooLarge, NotOpen, Dropped, NoMemory, NoCrypto, NullArgument, BadProtocol, BadChannel,
        BadLimit, BadTime, JoinTooLarge, NotATicket, NotAPublicKey, DamagedText, UnsupportedTicket, BadAddress,
        UnknownHost, SocketFailed, NoSuchChannel, NoSuchTransfer, BufferTooSmall, NoSuchRedirect, NotRouted,
        BadGateway, BadCarrier,
    }

    public enum CloseCause
    {
        Closed, ClosedByPeer, Truncated, PeerFailed, Kicked, TimedOut, Stalled, Reset, ConnectTimedOut, WrongKey,
        Refused, ServerFull, Incompatible, TokenRequired, TokenExpired, TokenReused, TokenForged, TokenWrongServer,
        Unreachable, Replaced, Redirected,
    }

    public enum Retry { Later, WithNewTicket, GameDecides, Never }

    public enum ChannelMode { Reliable, ReliableUnordered, Unreliable, Latest }

    public enum Receipt { Delivered, NotConfirmed, Expired }

    /// <summary>Named so that it does not clash with Unity's EventType.</summary>
    public enum ClientEventType
    {
        Open, Message, Receipt, Offer, Progress, Completed, Aborted, Close, Redirect, Switched, Stayed, Left,
    }

    /// <summary>Bad input, or a failure to start. What happens to a connection later comes as an event.</summary>
    public sealed class TickwireException : Exception
    {
        internal TickwireException(Result result, string message) : base(message)
        {
            Result = result;
        }

        public Result Result { get; }
    }
}
