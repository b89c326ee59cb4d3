/* Sends generated quotes to the pool of `scripts/demo native`. Its arguments are the directory and the number of quotes. */
#include "awp_feed.h"

#include <stdlib.h>

enum { QUOTE = 1 };

struct quote {
    int64_t number, price;
    int32_t size;
    enum { BUY, SELL } side;
};

static void check(awp_result result) {
    if (result != AWP_OK) {
        fprintf(stderr, "the feed has failed with awp_result %d\n", (int)result);
        exit(1);
    }
}

int main(int count, char **arguments) {
    awp_feed feed;
    awp_key keys[2];
    if (count != 3) return 2;
    check(awp_feed_open(&feed, arguments[1], "quotes", NULL));
    check(awp_feed_key(&feed, "C", "BTCUSDT", &keys[0]));
    check(awp_feed_key(&feed, "C", "ETHUSDT", &keys[1]));
    for (int64_t i = 0, quotes = atol(arguments[2]); i < quotes; i++) {
        struct quote quote = {i / 2, 64000 + i / 2 % 100, (int32_t)(1 + i / 2 % 7), i / 2 % 2 ? SELL : BUY};
        check(awp_feed_submit(&feed, keys[i % 2], QUOTE, &quote, sizeof quote));
    }
    check(awp_feed_flush(&feed));
    awp_feed_close(&feed);
    return 0;
}
