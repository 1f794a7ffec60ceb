using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Tickwire
{
    /// <summary>Owns the native client, its socket if it has one, and the pins of the buffers for downloads.</summary>
    internal sealed class ClientHandle : SafeHandle
    {
        private const int PayloadTypes = 240;

        private readonly GCHandle[] downloads = new GCHandle[PayloadTypes];
        private IntPtr socket;

        internal ClientHandle(ClientConfig config, Ticket ticket, bool withSocket) : base(IntPtr.Zero, true)
        {
            var pins = new List<GCHandle>();
            try
            {
                Native.ConfigFields fields = Describe(config, pins);
                Native.Require(Native.tickwire_create(out handle, ref fields, ticket.Fields, Native.tickwire_now_ns()));
                if (withSocket)
                {
                    Native.Require(Native.tickwire_socket_open(out socket, this, ticket.Fields));
                }
            }
            catch
            {
                Dispose();
                throw;
            }
            finally
            {
                pins.ForEach(pin => pin.Free());
            }
        }

        public override bool IsInvalid => handle == IntPtr.Zero;

        /// <summary>The caller keeps this handle alive while it uses the socket.</summary>
        internal IntPtr Socket => IsClosed ? throw new ObjectDisposedException(nameof(Client)) : socket;

        internal void Accept(int transfer, byte[] buffer)
        {
            GCHandle pin = GCHandle.Alloc(buffer, GCHandleType.Pinned);
            try
            {
                Native.Require(Native.tickwire_accept(this, pin.AddrOfPinnedObject(), (UIntPtr)buffer.Length));
                downloads[transfer] = pin;
            }
            catch
            {
                pin.Free();
                throw;
            }
        }

        internal void Unpin(int transfer)
        {
            if (downloads[transfer].IsAllocated)
            {
                downloads[transfer].Free();
            }
        }

        protected override bool ReleaseHandle()
        {
            Native.tickwire_socket_destroy(socket);
            Native.tickwire_destroy(handle);
            for (int transfer = 0; transfer < PayloadTypes; transfer++)
            {
                Unpin(transfer);
            }
            return true;
        }

        private static Native.ConfigFields Describe(ClientConfig config, List<GCHandle> pins)
        {
            Native.ChannelFields[] channels = Array.ConvertAll(config.Channels, channel => new Native.ChannelFields
            {
                Name = Pin(Native.ToUtf8(channel.Name, nameof(channel.Name)), pins),
                Mode = (int)channel.Mode,
                Priority = channel.Priority,
                TimeToLiveMs = channel.TimeToLiveMs,
                WithoutRepeats = channel.WithoutRepeats ? 1 : 0,
            });
            byte[] payload = config.JoinPayload ?? new byte[0];
            return new Native.ConfigFields
            {
                Protocol = Pin(Native.ToUtf8(config.Protocol, nameof(config.Protocol)), pins),
                Channels = Pin(channels, pins),
                ChannelCount = channels.Length,
                JoinPayload = Pin(payload, pins),
                JoinPayloadBytes = payload.Length,
                MaxMessageBytes = config.MaxMessageBytes,
                WindowBlocks = config.WindowBlocks,
                ConnectTimeoutMs = config.ConnectTimeoutMs,
                IdleTimeoutMs = config.IdleTimeoutMs,
                CloseTimeoutMs = config.CloseTimeoutMs,
            };
        }

        private static IntPtr Pin(Array array, List<GCHandle> pins)
        {
            GCHandle pin = GCHandle.Alloc(array, GCHandleType.Pinned);
            pins.Add(pin);
            return pin.AddrOfPinnedObject();
        }
    }
}
