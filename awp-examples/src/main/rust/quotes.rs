//! Sends generated quotes to the pool of `scripts/demo native`. Its arguments are the directory and the number of quotes.

use awp_feed::{message, Feed};

message! { enum Side { Buy, Sell } }
message! { struct Quote = 1 { number: i64, price: i64, size: i32, side: Side } }

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let mut feed = Feed::open(&arguments[1], "quotes")?;
    let keys = [feed.key("Rust", "BTCUSDT")?, feed.key("Rust", "ETHUSDT")?];
    for i in 0..arguments[2].parse()? {
        let number = i as i64 / 2;
        let side = if number % 2 == 0 { Side::Buy } else { Side::Sell };
        let quote = Quote { number, price: 64_000 + number % 100, size: 1 + (number % 7) as i32, side };
        feed.send(keys[i % 2], &quote)?;
    }
    Ok(feed.flush()?)
}
