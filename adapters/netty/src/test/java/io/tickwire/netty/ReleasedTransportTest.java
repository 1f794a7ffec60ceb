package io.tickwire.netty;

import io.tickwire.release.ApiListing;
import io.tickwire.release.Release;
import org.junit.jupiter.api.Test;

class ReleasedTransportTest {
    @Test
    void shouldKeepTheApi() throws Exception {
        Release.assertKeeps("api.txt", ApiListing.ofModuleWith(TickwireChannel.class));
    }
}
