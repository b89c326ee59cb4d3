//! A feed that obeys one command a line, and answers each with a line. See Writer.java.

use awp_feed::{message, Error, Feed, Key, Options};
use std::{env, io};

message! { #[allow(dead_code)] enum Side { Buy, Sell } }
message! { struct Quote = 7 { venue: i8, bid: i64, size: i16, side: Side, rate: f64 } }

struct Writer {
    feed: Feed,
    keys: Vec<Key>,
    next: usize,
}

impl Writer {
    fn send_next(&mut self, waits: bool) -> Result<(), Error> {
        let mut bytes: Vec<u8> = (0..8 + self.next * 7 % 200).map(|i| (self.next + i) as u8).collect();
        bytes[..8].copy_from_slice(&self.next.to_le_bytes());
        let key = self.keys[self.next % self.keys.len()];
        match (self.next % 3, waits) {
            (0, _) => {
                if waits { self.feed.claim(key, 256) } else { self.feed.try_claim(key, 256) }?.fill(0xFF);
                let mut claim = self.feed.try_claim(key, 256)?;
                claim.truncate(bytes.len());
                claim.copy_from_slice(&bytes);
                claim.commit();
            }
            (_, true) => self.feed.submit(key, &bytes)?,
            (_, false) => self.feed.try_submit(key, &bytes)?,
        }
        self.next += 1;
        Ok(())
    }

    fn obey(&mut self, command: &str, number: usize) -> Result<(), Error> {
        match command {
            "send" | "try" => (self.next..number).try_for_each(|_| self.send_next(command == "send")),
            "claim" => self.feed.claim(self.keys[0], number).map(|mut claim| claim.fill(0xFF)),
            "quote" => {
                self.feed.send(self.keys[0], &Quote { venue: -3, bid: 64000, size: 12, side: Side::Sell, rate: 0.5 })
            }
            "name" => (0..number).try_for_each(|_| self.feed.key("a", "b").map(drop)),
            "flush" => self.feed.flush(),
            _ => self.feed.status(),
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = env::args().collect();
    let options = Options { ring_bytes: arguments[3].parse()?, ..Options::default() };
    let mut feed = Feed::open_with(&arguments[1], &arguments[2], options)?;
    let keys = (0..5).map(|i| feed.key(&arguments[2], &i.to_string())).collect::<Result<_, _>>()?;
    let mut writer = Writer { feed, keys, next: 0 };
    for line in io::stdin().lines() {
        let line = line?;
        let (command, number) = line.split_once(' ').ok_or("a command needs a number")?;
        match writer.obey(command, number.parse()?) {
            Ok(()) => println!("Ok"),
            Err(error) => println!("{error:?}"),
        }
    }
    Ok(())
}
