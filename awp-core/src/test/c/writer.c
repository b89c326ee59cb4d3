/* A feed that obeys one command a line, and answers each with a line. It is built as C and as C++. See Writer.java. */
#include "awp_feed.h"

#include <stdlib.h>

enum { KEYS = 5 };

static const char *const NAMES[] = {"Ok", "Full", "PoolGone", "Refused", "TooBig", "Invalid", "Io"};
static awp_feed feed;
static awp_key keys[KEYS];
static uint64_t next;

struct quote {
    int8_t venue;
    int64_t bid;
    int16_t size;
    enum { BUY, SELL } side;
    double rate;
};

static awp_result send_next(int waits) {
    unsigned char bytes[256];
    size_t length = 8 + next * 7 % 200;
    awp_key key = keys[next % KEYS];
    void *room = NULL;
    awp_result result;
    for (size_t i = 0; i < length; i++) bytes[i] = (unsigned char)(next + i);
    memcpy(bytes, &next, 8);
    if (next % 3 != 0) {
        result = (waits ? awp_feed_submit : awp_feed_try_submit)(&feed, key, 0, bytes, length);
    } else if ((result = (waits ? awp_feed_claim : awp_feed_try_claim)(&feed, key, 0, 256, &room)) == AWP_OK) {
        memset(room, 0xFF, 256);
        awp_feed_abort(&feed);
        if (awp_feed_commit(&feed, 0) != AWP_INVALID || awp_feed_try_claim(&feed, key, 0, 256, &room) != AWP_OK) abort();
        memcpy(room, bytes, length);
        result = awp_feed_commit(&feed, length);
    }
    next += result == AWP_OK;
    return result;
}

static awp_result obey(const char *command, uint64_t number) {
    awp_result result = AWP_OK;
    void *room = NULL;
    if (!strcmp(command, "send") || !strcmp(command, "try")) {
        while (next < number && result == AWP_OK) result = send_next(command[0] == 's');
    } else if (!strcmp(command, "insist")) {
        while (next < number && (result == AWP_OK || result == AWP_POOL_GONE)) result = send_next(1);
    } else if (!strcmp(command, "claim")) {
        if ((result = awp_feed_claim(&feed, keys[0], 0, number, &room)) == AWP_OK) memset(room, 0xFF, number);
    } else if (!strcmp(command, "quote")) {
        struct quote quote = {-3, 64000, 12, (__typeof__(quote.side))1, 0.5};
        result = awp_feed_submit(&feed, keys[0], 7, &quote, sizeof quote);
    } else if (!strcmp(command, "name")) {
        awp_key key;
        while (number-- && result == AWP_OK) result = awp_feed_key(&feed, "a", "b", &key);
    } else {
        result = !strcmp(command, "flush") ? awp_feed_flush(&feed) : awp_feed_status(&feed);
    }
    return result;
}

int main(int count, char **arguments) {
    awp_options options = {count == 4 ? (uint32_t)atoi(arguments[3]) : 1, 0};
    char command[16];
    unsigned long number;
    if (count != 4 || awp_feed_open(&feed, arguments[1], arguments[2], &options) != AWP_OK) return 1;
    for (int i = 0; i < KEYS; i++) {
        char symbol[] = {(char)('0' + i), 0};
        if (awp_feed_key(&feed, arguments[2], symbol, &keys[i]) != AWP_OK) return 1;
    }
    while (scanf("%15s %lu", command, &number) == 2) {
        puts(NAMES[obey(command, number)]);
        fflush(stdout);
    }
    awp_feed_close(&feed);
    return 0;
}
