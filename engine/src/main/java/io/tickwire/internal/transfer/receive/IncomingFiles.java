package io.tickwire.internal.transfer.receive;

import static java.util.Objects.requireNonNull;

import io.tickwire.codec.multipart.ManifestAnswerFlyweight;
import io.tickwire.codec.multipart.ManifestFlyweight;
import io.tickwire.codec.multipart.MultipartFlyweight;
import io.tickwire.codec.multipart.SegmentFlyweight;
import io.tickwire.internal.transfer.common.PartPlan;
import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.common.TransferHandle;
import io.tickwire.internal.transfer.common.TransferLink;
import io.tickwire.internal.transfer.file.DiskShare;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.FileOffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The files from one peer. They run side by side, but are offered and reported complete in the order of their ids. */
public final class IncomingFiles<P> {
    /** The most files that a sender may run at once. */
    public static final int MAX_FILES = 256;

    /** What is kept of a peer's files, with room for those that one end has finished and the other has not. */
    static final int MAX_KEPT = 2 * MAX_FILES;

    private final TransferContext context;
    private final P peer;
    private final OfferReceivers<P> receivers;
    private final TypeHistory history;

    /** By id, from the oldest unfinished file on. */
    private final List<IncomingFile> files = new ArrayList<>();

    /** For each manifest that came before its turn, refused or not, the id of the file after it. */
    private final Map<Integer, Integer> successors = new HashMap<>();

    /** The id of the file whose offer is next. */
    private int nextId;

    IncomingFiles(TransferContext context, TransferLink link, DiskShare share, P peer, OfferReceivers<P> receivers) {
        this.context = context;
        this.peer = peer;
        this.receivers = receivers;
        history = new TypeHistory(context, link, share, MultipartFlyweight.FILE_TYPE);
    }

    int count() {
        return files.size();
    }

    public void onManifest(ManifestFlyweight manifest) {
        int id = manifest.id();
        IncomingFile file = find(id);
        boolean isNew = file == null && isNew(id);
        if (file == null && !isNew) {
            history.answerLate(id, false);
        } else if (!PartPlan.follows(manifest)) {
            endBefore(id);
        }
        if (file != null) {
            file.onManifest(maxFiles());
        } else if (isNew && !admit(manifest)) {
            return;
        }
        if (history.isAboveLatest(id) && (id == nextId || successors.size() < MAX_KEPT)) {
            PartPlan whole = PartPlan.of(manifest);
            successors.put(id, whole.id(whole.count()));
        }
        offerInOrder();
    }

    void onPart(SegmentFlyweight segment) {
        for (int i = 0; i < files.size(); i++) {
            IncomingFile file = files.get(i);
            if (!file.handle.isDone() && file.whole.hasPart(segment.id())) {
                file.onSegment(segment);
                return;
            }
        }
        history.answerLatePart(segment.id());
    }

    /** Takes the sender's abort, which may have overtaken its own manifest and those of earlier files. */
    void onAbort(int id, AbortReason reason) {
        IncomingFile file = find(id);
        if (file != null) {
            file.end(reason);
        } else if (isNew(id)) {
            history.end(id, reason);
        } else {
            history.answerLate(id, true);
        }
    }

    void tick() {
        for (int i = 0; i < files.size(); i++) {
            IncomingFile file = files.get(i);
            file.tick();
            if (file.handle.isDone()) {
                file.postOffer();
            }
        }
        while (!files.isEmpty() && files.get(0).offer == null) {
            TransferHandle oldest = files.get(0).handle;
            oldest.releaseCompletion();
            if (!oldest.isDone()) {
                break;
            }
            files.remove(0);
        }
    }

    void endAll(AbortReason reason) {
        for (IncomingFile file : files) {
            file.end(reason);
            file.postOffer();
            file.handle.releaseCompletion();
        }

        files.clear();
    }

    private boolean isNew(int id) {
        if (files.isEmpty() && history.forgetIfStale()) {
            history.advanceTo(id - 1);
        }
        return history.isAboveLatest(id) && !history.hasEnded(id);
    }

    /** Ends the files that their sender has finished with, and stops waiting for manifests that it gave up on. */
    private void endBefore(int id) {
        for (int i = 0; i < files.size() && files.get(i).id - id < 0; i++) {
            files.get(i).end(TransferContext.local(AbortReason.Cause.SUPERSEDED, ""));
        }
        if (history.isAboveLatest(id)) {
            history.advanceTo(id - 1);
            nextId = id;
            successors.keySet().removeIf(earlier -> earlier - id < 0);
        }
    }

    /** Starts or refuses a file, or tells that there is no room yet, so that its sender must ask again. */
    private boolean admit(ManifestFlyweight manifest) {
        if (Math.max(files.size(), history.openOffers) >= MAX_KEPT
                || (PartPlan.follows(manifest) && context.incomingCount >= context.maxIncoming / 2)) {
            return false;
        }
        OfferReceivers.Registration<FileOffer<P>> entry = receivers.files;
        if (history.admit(manifest.id(), manifest.size(), entry)) {
            var file = new IncomingFile(history, PartPlan.of(manifest));
            var offer = new PendingFileOffer<>(peer, file, manifest.name(), manifest.sha256());
            file.offer = offer.callback(() -> requireNonNull(entry).receiver().accept(offer));
            file.handle.holdCompletion();
            int index = files.size();
            while (index > 0 && files.get(index - 1).id - file.id > 0) {
                index--;
            }
            files.add(index, file);
            // Said at once, so that the sender learns it even if the application turns every file down.
            context.packets.answer(history.link, file.id, ManifestAnswerFlyweight.UNDECIDED, maxFiles());
        }
        return true;
    }

    /**
     * Returns how many files the sender may run at once. That is only for speed, so most of the endpoint's limit on
     * transfers is left to others.
     */
    private int maxFiles() {
        return Math.min(MAX_FILES, files.size() + Math.max(0, context.maxIncoming / 4 - context.incomingCount));
    }

    private void offerInOrder() {
        for (Integer successor; (successor = successors.remove(nextId)) != null; nextId = successor) {
            history.advanceTo(nextId);
            IncomingFile file = find(nextId);
            if (file != null) {
                file.postOffer();
            }
        }
    }

    private @Nullable IncomingFile find(int id) {
        for (int i = 0; i < files.size(); i++) {
            IncomingFile file = files.get(i);
            if (file.id == id && !file.handle.isDone()) {
                return file;
            }
        }
        return null;
    }
}
