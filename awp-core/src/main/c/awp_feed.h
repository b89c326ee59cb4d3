/*
 * Submits frames to an AWP pool in another process, which was started with acceptFeeds.
 *
 * This header is all that is needed. It is C11 and C++11, for GCC or Clang on 64-bit little-endian Linux. With a strict -std=c11,
 * include it first or define _POSIX_C_SOURCE as 200809L. One thread at a time may use a feed, and a forked child must not.
 * docs/native-feeds.md has the file's format and the ring's protocol.
 */
#ifndef AWP_FEED_H
#define AWP_FEED_H

#if defined(__STRICT_ANSI__) && !defined(_POSIX_C_SOURCE) && !defined(_GNU_SOURCE)
#define _POSIX_C_SOURCE 200809L
#endif

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#if !defined(__linux__) || !defined(__LP64__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "awp_feed.h needs 64-bit little-endian Linux"
#endif

typedef enum awp_result {
    AWP_OK = 0,
    AWP_FULL,      /* The ring has no room now. Only the try functions return it. */
    AWP_POOL_GONE, /* No pool has the directory. The feed stays usable, and the next pool goes on with it. */
    AWP_REFUSED,   /* The pool has closed this feed for good, and its event says why. */
    AWP_TOO_BIG,   /* A payload or a label is too long, or there is no room for more labels. */
    AWP_INVALID,   /* An argument is wrong, or a commit has no claim. */
    AWP_SYSTEM     /* A system call has failed: see errno. */
} awp_result;

/* A field that is zero has its default. */
typedef struct awp_options {
    uint32_t ring_bytes; /* A power of two from 4 KiB to 1 GiB; 1 MiB by default. A payload may take a quarter. */
    mode_t mode;         /* The file's permissions; 0600 by default. The pool must be able to read and write it. */
} awp_options;

/* It is valid only with the feed that named it. */
typedef uint32_t awp_key;

/* Its fields are private. */
typedef struct awp_feed {
    unsigned char *map;
    int file, directory;
    uint32_t capacity, tail, head, labels_used;
    uint32_t claimed; /* The open claim's length plus one, or 0. */
    char name[160];
} awp_feed;

/* Names that end in an underscore are private. */
enum {
    AWP_CAPACITY_ = 8,
    AWP_ENDED_ = 16,
    AWP_PROGRESS_ = 128,
    AWP_REFUSED_ = 256,
    AWP_LABELS_ = 4096,
    AWP_LABEL_BYTES_ = 1 << 20,
    AWP_RING_ = AWP_LABELS_ + AWP_LABEL_BYTES_,
    AWP_CELL_ = 16,
    AWP_FRAME_ = 1,
    AWP_WRAP_ = 2,
    AWP_SPINS_ = 2000,
    /* F_OFD_GETLK and F_OFD_SETLK, which fcntl.h shows only under _GNU_SOURCE. */
    AWP_GET_LOCK_ = 36,
    AWP_SET_LOCK_ = 37
};

static inline uint64_t *awp_word_(const awp_feed *feed, size_t offset) {
    return (uint64_t *)(void *)(feed->map + offset);
}

static inline size_t awp_offset_(const awp_feed *feed, uint32_t position) {
    return (size_t)AWP_RING_ + (position & (feed->capacity - 1));
}

static inline size_t awp_size_(const awp_feed *feed) {
    return (size_t)AWP_RING_ + feed->capacity + 8;
}

static inline uint32_t awp_cells_(size_t bytes) {
    return (uint32_t)((bytes + AWP_CELL_ - 1) / AWP_CELL_ * AWP_CELL_);
}

static inline int awp_is_refused_(const awp_feed *feed) {
    return __atomic_load_n(awp_word_(feed, AWP_REFUSED_), __ATOMIC_RELAXED) != 0;
}

/* Does one of the two lock commands on a whole file. Returns the lock's type afterwards, or -1. */
static inline int awp_lock_(int file, int command, short type) {
    struct flock lock;
    memset(&lock, 0, sizeof lock);
    lock.l_type = type;
    return fcntl(file, command, &lock) == 0 ? lock.l_type : -1;
}

static inline void awp_publish_(awp_feed *feed, uint32_t kind, uint32_t length, uint32_t span) {
    uint32_t at = feed->tail;
    feed->tail = at + span;
    __atomic_store_n(awp_word_(feed, awp_offset_(feed, feed->tail)), 0, __ATOMIC_RELAXED);
    __atomic_store_n(awp_word_(feed, awp_offset_(feed, at)), (uint64_t)at << 32 | kind << 30 | length, __ATOMIC_RELEASE);
}

static inline int awp_has_room_(awp_feed *feed, uint32_t bytes) {
    if (feed->tail - feed->head > feed->capacity - bytes) {
        feed->head = (uint32_t)__atomic_load_n(awp_word_(feed, AWP_PROGRESS_), __ATOMIC_ACQUIRE);
    }
    return feed->tail - feed->head <= feed->capacity - bytes;
}

/* Says whether a pool has the directory, and whether it has refused the feed. It makes system calls. */
static inline awp_result awp_feed_status(const awp_feed *feed) {
    struct stat status;
    if (fstatat(feed->directory, feed->name, &status, 0) != 0) return errno == ENOENT ? AWP_REFUSED : AWP_SYSTEM;
    if ((size_t)status.st_size != awp_size_(feed) || awp_is_refused_(feed)) return AWP_REFUSED;
    int owner = openat(feed->directory, "owner", O_RDONLY | O_CLOEXEC);
    if (owner < 0) return errno == ENOENT ? AWP_POOL_GONE : AWP_SYSTEM;
    int type = awp_lock_(owner, AWP_GET_LOCK_, F_RDLCK);
    close(owner);
    return type < 0 ? AWP_SYSTEM : type == F_UNLCK ? AWP_POOL_GONE : AWP_OK;
}

/* One step of a wait. It spins at first, and then sleeps for 50 microseconds, or for 1 ms once it has lasted. */
static inline awp_result awp_wait_(const awp_feed *feed, uint64_t step) {
    if (step < AWP_SPINS_) {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ __volatile__("isb");
#endif
        return AWP_OK;
    }
    struct timespec nap = {0, step < 2 * AWP_SPINS_ ? 50000 : 1000000};
    nanosleep(&nap, NULL);
    return awp_feed_status(feed);
}

static inline void awp_release_(awp_feed *feed) {
    if (feed->map) munmap(feed->map, awp_size_(feed));
    if (feed->file >= 0) close(feed->file);
    if (feed->directory >= 0) close(feed->directory);
    feed->map = NULL;
    feed->file = feed->directory = -1;
}

static inline int awp_create_(awp_feed *feed, mode_t mode) {
    if (awp_lock_(feed->file, AWP_SET_LOCK_, F_WRLCK) < 0 || fchmod(feed->file, mode) != 0) return 0;
    /* With its blocks in place, a full file system cannot fault a later store. */
    if ((errno = posix_fallocate(feed->file, 0, (off_t)awp_size_(feed))) != 0) return 0;
    void *map = mmap(NULL, awp_size_(feed), PROT_READ | PROT_WRITE, MAP_SHARED, feed->file, 0);
    if (map == MAP_FAILED) return 0;
    feed->map = (unsigned char *)map;
    memcpy(feed->map, "\1AWPFEED", 8);
    memcpy(feed->map + awp_size_(feed) - 8, feed->map, 8);
    *awp_word_(feed, AWP_CAPACITY_) = feed->capacity;
    return 1;
}

/*
 * Makes a new feed in a directory that exists, whether or not a pool has it yet. The name, of up to 64 bytes and with no slash,
 * begins the file's name. The options may be NULL. After a failure there is nothing to close.
 */
static inline awp_result awp_feed_open(awp_feed *feed, const char *directory, const char *name, const awp_options *options) {
    char draft[sizeof feed->name + 4];
    struct timespec now;
    memset(feed, 0, sizeof *feed);
    feed->file = feed->directory = -1;
    uint32_t capacity = feed->capacity = options && options->ring_bytes ? options->ring_bytes : 1u << 20;
    if (capacity < 1u << 12 || capacity > 1u << 30 || (capacity & (capacity - 1))) return AWP_INVALID;
    if (strlen(name) > 64 || strchr(name, '/')) return AWP_INVALID;
    feed->directory = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (feed->directory < 0) return AWP_SYSTEM;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(feed->name, sizeof feed->name, "%.64s-%d-%ld%09ld.feed", name, (int)getpid(), (long)now.tv_sec, now.tv_nsec);
    snprintf(draft, sizeof draft, "%s.new", feed->name);
    feed->file = openat(feed->directory, draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (feed->file >= 0 && awp_create_(feed, options && options->mode ? options->mode : 0600) &&
        renameat(feed->directory, draft, feed->directory, feed->name) == 0) {
        return AWP_OK;
    }
    int cause = errno;
    if (feed->file >= 0) unlinkat(feed->directory, draft, 0);
    awp_release_(feed);
    errno = cause;
    return AWP_SYSTEM;
}

/* Names a key by two labels of up to 256 bytes of UTF-8 each. Keep the key: each call uses up room for labels. */
static inline awp_result awp_feed_key(awp_feed *feed, const char *feed_label, const char *symbol, awp_key *key) {
    size_t first = strlen(feed_label), second = strlen(symbol);
    if (first > 256 || second > 256) return AWP_TOO_BIG;
    uint32_t span = awp_cells_(4 + first + second);
    if (feed->labels_used + span > AWP_LABEL_BYTES_) return AWP_TOO_BIG;
    unsigned char *entry = feed->map + AWP_LABELS_ + feed->labels_used;
    uint16_t lengths[2] = {(uint16_t)(first + 1), (uint16_t)(second + 1)};
    memcpy(entry, lengths, 4);
    memcpy(entry + 4, feed_label, first);
    memcpy(entry + 4 + first, symbol, second);
    *key = feed->labels_used / AWP_CELL_;
    feed->labels_used += span;
    return AWP_OK;
}

/*
 * Points *payload at room for a frame in the ring, aligned to 16 bytes, or returns AWP_FULL. The room holds old bytes. The flags
 * are 0 for a plain frame, or a MessageType's id. A claim that is not committed is dropped by the next claim or submit.
 */
static inline awp_result awp_feed_try_claim(awp_feed *feed, awp_key key, uint32_t flags, size_t length, void **payload) {
    feed->claimed = 0;
    if (length > feed->capacity / 4) return AWP_TOO_BIG;
    if (key >= feed->labels_used / AWP_CELL_) return AWP_INVALID;
    if (awp_is_refused_(feed)) return AWP_REFUSED;
    uint32_t span = awp_cells_(AWP_CELL_ + length);
    uint32_t to_end = feed->capacity - (feed->tail & (feed->capacity - 1));
    uint32_t skipped = span > to_end ? to_end : 0;
    if (!awp_has_room_(feed, skipped + span + AWP_CELL_)) return AWP_FULL;
    if (skipped) awp_publish_(feed, AWP_WRAP_, 0, skipped);
    size_t offset = awp_offset_(feed, feed->tail);
    uint64_t key_and_flags = (uint64_t)flags << 32 | key;
    memcpy(feed->map + offset + 8, &key_and_flags, 8);
    feed->claimed = (uint32_t)length + 1;
    *payload = feed->map + offset + AWP_CELL_;
    return AWP_OK;
}

/* The same, but it waits for room for as long as there is a pool. */
static inline awp_result awp_feed_claim(awp_feed *feed, awp_key key, uint32_t flags, size_t length, void **payload) {
    for (uint64_t step = 0;; step++) {
        awp_result result = awp_feed_try_claim(feed, key, flags, length, payload);
        if (result != AWP_FULL || (result = awp_wait_(feed, step)) != AWP_OK) return result;
    }
}

/* Publishes the first so many bytes of the open claim. */
static inline awp_result awp_feed_commit(awp_feed *feed, size_t length) {
    if (length >= feed->claimed) return AWP_INVALID;
    feed->claimed = 0;
    awp_publish_(feed, AWP_FRAME_, (uint32_t)length, awp_cells_(AWP_CELL_ + length));
    return AWP_OK;
}

/* Drops the open claim, if there is one. */
static inline void awp_feed_abort(awp_feed *feed) {
    feed->claimed = 0;
}

/* Copies a frame in, or returns AWP_FULL. */
static inline awp_result awp_feed_try_submit(awp_feed *feed, awp_key key, uint32_t flags, const void *bytes, size_t length) {
    void *payload = NULL;
    awp_result result = awp_feed_try_claim(feed, key, flags, length, &payload);
    if (result != AWP_OK) return result;
    if (length) memcpy(payload, bytes, length);
    return awp_feed_commit(feed, length);
}

/* The same, but it waits for room for as long as there is a pool. */
static inline awp_result awp_feed_submit(awp_feed *feed, awp_key key, uint32_t flags, const void *bytes, size_t length) {
    for (uint64_t step = 0;; step++) {
        awp_result result = awp_feed_try_submit(feed, key, flags, bytes, length);
        if (result != AWP_FULL || (result = awp_wait_(feed, step)) != AWP_OK) return result;
    }
}

/* Waits until the pool has accepted every committed frame, for as long as there is a pool. */
static inline awp_result awp_feed_flush(awp_feed *feed) {
    for (uint64_t step = 0; !awp_has_room_(feed, feed->capacity); step++) {
        awp_result result = awp_wait_(feed, step);
        if (result != AWP_OK) return awp_has_room_(feed, feed->capacity) ? AWP_OK : result;
    }
    return AWP_OK;
}

/* Ends the feed without waiting. A pool takes what is committed, and then deletes the file. */
static inline void awp_feed_close(awp_feed *feed) {
    if (feed->map) __atomic_store_n(awp_word_(feed, AWP_ENDED_), 1, __ATOMIC_RELEASE);
    awp_release_(feed);
}

#endif
