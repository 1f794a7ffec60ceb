using System;
using System.Text;

namespace Tickwire
{
    /// <summary>Where the server is, and whom to trust. Bad text throws a <see cref="TickwireException"/>.</summary>
    public sealed class Ticket
    {
        private enum Trust { Pinned, AnyServer, Plaintext }

        internal readonly int[] Fields = new int[Native.TicketBytes / sizeof(int)];

        private Ticket()
        {
        }

        /// <summary>The "https://HOST:PORT/NAME" of the gateway that the ticket names, or null.</summary>
        public string GatewayUrl { get; private set; }

        /// <summary>SHA-256 hashes of the gateway's certificates. With none, the system's trust decides.</summary>
        public byte[][] GatewayCertificateHashes { get; private set; } = new byte[0][];

        /// <summary>Reads a matchmaker's "tw1-ticket-..." text.</summary>
        public static Ticket Parse(string text)
        {
            var ticket = new Ticket();
            Native.Require(Native.tickwire_ticket_parse(ticket.Fields, Native.ToUtf8(text, nameof(text))));
            ticket.ReadGateway(text);
            return ticket;
        }

        /// <summary>Trusts only the holder of a "tw1-server-public-..." key at "HOST:PORT".</summary>
        public static Ticket Pinned(string address, string serverKey) =>
            Make(address, Trust.Pinned, Native.ToUtf8(serverKey, nameof(serverKey)));

        /// <summary>Encrypts to whoever answers, which stops only those who just listen.</summary>
        public static Ticket TrustingAnyServer(string address) => Make(address, Trust.AnyServer, null);

        public static Ticket Plaintext(string address) => Make(address, Trust.Plaintext, null);

        /// <summary>Returns a copy that reaches the same server at another address, such as a relay's.</summary>
        public Ticket WithAddress(string address)
        {
            var copy = new Ticket { GatewayUrl = GatewayUrl, GatewayCertificateHashes = GatewayCertificateHashes };
            Fields.CopyTo(copy.Fields, 0);
            Native.Require(Native.tickwire_ticket_redirect(copy.Fields, Native.ToUtf8(address, nameof(address))));
            return copy;
        }

        private void ReadGateway(string text)
        {
            const int UrlBytes = 256, HashesOffset = UrlBytes + sizeof(int), HashBytes = 32;
            var gateway = new byte[HashesOffset + 2 * HashBytes];
            Native.Require(Native.tickwire_gateway_parse(gateway, Native.ToUtf8(text, nameof(text))));
            int urlLength = Array.IndexOf(gateway, (byte)0);
            GatewayUrl = urlLength > 0 ? Encoding.ASCII.GetString(gateway, 0, urlLength) : null;
            GatewayCertificateHashes = new byte[BitConverter.ToInt32(gateway, UrlBytes)][];
            for (int i = 0; i < GatewayCertificateHashes.Length; i++)
            {
                GatewayCertificateHashes[i] = new byte[HashBytes];
                Array.Copy(gateway, HashesOffset + i * HashBytes, GatewayCertificateHashes[i], 0, HashBytes);
            }
        }

        private static Ticket Make(string address, Trust trust, byte[] key)
        {
            var ticket = new Ticket();
            byte[] text = Native.ToUtf8(address, nameof(address));
            Native.Require(Native.tickwire_ticket_make(ticket.Fields, text, (int)trust, key));
            return ticket;
        }
    }
}
