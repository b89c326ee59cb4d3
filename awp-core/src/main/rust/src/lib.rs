//! Submits frames to an AWP pool in another process, which was started with `acceptFeeds`.
//!
//! ```no_run
//! let mut feed = awp_feed::Feed::open("/dev/shm/feeds", "binance")?;
//! let btc = feed.key("trade", "BTCUSDT")?;
//! let mut claim = feed.claim(btc, 8)?;
//! claim.copy_from_slice(&64_000_i64.to_le_bytes());
//! claim.commit();
//! # Ok::<(), awp_feed::Error>(())
//! ```
//!
//! `docs/native-feeds.md` has the file's format and the ring's protocol.
#![warn(missing_docs)]

#[cfg(not(all(target_os = "linux", target_pointer_width = "64", target_endian = "little")))]
compile_error!("awp-feed needs 64-bit little-endian Linux");

mod error;
mod feed;
mod message;
mod shared;

pub use error::Error;
pub use feed::{Claim, Feed, Key, Options};
pub use message::{Field, Message};
