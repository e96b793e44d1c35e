package dev.galena.catalog;

import dev.galena.storage.RemoteFileCache;

/** Keeps the cached copies of remote files that any process reads, by leases on bytes of a lock file of their own. */
record CacheLeases(WarehouseLocks locks) implements RemoteFileCache.Guard {
    @Override
    public Runnable hold(int number) {
        return locks.lease(number)::close;
    }

    @Override
    public boolean unlessHeld(int number, Runnable work) {
        return locks.unlessLeased(number, work);
    }
}
