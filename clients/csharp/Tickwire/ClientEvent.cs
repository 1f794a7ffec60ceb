using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Tickwire
{
    /// <summary>What <see cref="Client.Poll"/> found. Its bytes can be read until the next poll.</summary>
    public struct ClientEvent
    {
        private readonly Client client;
        private readonly long serial;
        private readonly Native.EventFields fields;

        internal ClientEvent(Client client, long serial, int connection, Native.EventFields fields)
        {
            this.client = client;
            this.serial = serial;
            this.fields = fields;
            Connection = connection;
        }

        public ClientEventType Type => (ClientEventType)fields.Type;

        /// <summary>0 for the first server, and one more for each redirect that was followed.</summary>
        public int Connection { get; }

        /// <summary>The index of a message's or a receipt's channel.</summary>
        public int Channel => fields.Channel;

        /// <summary>The size of a message, or how much of a transfer has arrived.</summary>
        public int Length => fields.Bytes;

        /// <summary>When a message reached the machine, on the clock of <see cref="Client.NowNs"/>.</summary>
        public long ArrivalNs => fields.ArrivalNs;

        public long Tag => fields.Tag;

        public Receipt Receipt => (Receipt)fields.Code;

        /// <summary>The type of a transfer's payload.</summary>
        public int Transfer => fields.Transfer;

        public int TotalBytes => fields.TotalBytes;

        /// <summary>A cause from docs/transfers.md.</summary>
        public int AbortCause => fields.Code;

        public CloseCause CloseCause => (CloseCause)fields.Code;

        /// <summary>After a close: whether connecting again can help.</summary>
        public Retry Retry => Native.tickwire_cause_retry(CloseCause);

        public int KickCode => (int)fields.Tag;

        /// <summary>After a close: whether reliable messages may not have arrived.</summary>
        public bool UnconfirmedData => fields.Unconfirmed != 0;

        /// <summary>Where the bytes lie, for a span or a native array that reads them in place.</summary>
        public IntPtr Data
        {
            get
            {
                if (client == null || client.EventSerial != serial)
                {
                    throw new InvalidOperationException("an event's bytes can be read only until the next poll");
                }
                return fields.Data;
            }
        }

        public void CopyTo(byte[] target, int offset = 0)
        {
            if (Length > 0)
            {
                Marshal.Copy(Data, target, offset, Length);
                GC.KeepAlive(client);
            }
        }

        /// <summary>Makes a string of a message, a redirect's ticket, or a reason. It may be the server's.</summary>
        public string ReadText()
        {
            var bytes = new byte[Length];
            CopyTo(bytes);
            return Encoding.UTF8.GetString(bytes);
        }
    }
}
