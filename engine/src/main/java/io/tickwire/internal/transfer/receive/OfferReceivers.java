package io.tickwire.internal.transfer.receive;

import io.tickwire.codec.multipart.MultipartFlyweight;
import io.tickwire.transfer.FileOffer;
import io.tickwire.transfer.PayloadOffer;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The application's receivers, by type. Any thread may use it. */
public final class OfferReceivers<P> {
    public record Registration<O>(long maxBytes, Consumer<O> receiver) {}

    public final AtomicReferenceArray<@Nullable Registration<PayloadOffer<P>>> payloads =
            new AtomicReferenceArray<>(MultipartFlyweight.APPLICATION_TYPES);

    public volatile @Nullable Registration<FileOffer<P>> files;

    boolean has(int type) {
        return type < payloads.length() && payloads.get(type) != null;
    }
}
