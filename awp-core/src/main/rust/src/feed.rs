use crate::shared::{self, Mapping};
use crate::{Error, Message};
use std::fs::{self, File, OpenOptions, Permissions};
use std::ops::{Deref, DerefMut};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{hint, io, mem, process, thread};

const MARK: u64 = u64::from_le_bytes(*b"\x01AWPFEED");
const CAPACITY: usize = 8;
const ENDED: usize = 16;
const PROGRESS: usize = 128;
const REFUSED: usize = 256;
const LABELS: usize = 4096;
const LABEL_BYTES: usize = 1 << 20;
const RING: usize = LABELS + LABEL_BYTES;
const MAX_LABEL: usize = 256;
const CELL: usize = 16;
const FRAME: u64 = 1;
const WRAP: u64 = 2;
const SPINS: u64 = 2000;

static FEEDS: AtomicU32 = AtomicU32::new(0);

#[inline]
fn cells(bytes: usize) -> usize {
    (bytes + CELL - 1) & !(CELL - 1)
}

/// The settings of a new feed.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// A power of two from 4 KiB to 1 GiB; 1 MiB by default. A payload may take a quarter.
    pub ring_bytes: usize,
    /// The file's permissions; `0o600` by default. The pool must be able to read and write it.
    pub mode: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self { ring_bytes: 1 << 20, mode: 0o600 }
    }
}

/// A key that a feed has named. Other feeds refuse it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    feed: u32,
    cell: u32,
}

/// A ring to one pool. Dropping it ends the feed without waiting: a pool takes what is committed, and deletes the file.
#[derive(Debug)]
pub struct Feed {
    map: Mapping,
    _locked: File,
    path: PathBuf,
    number: u32,
    capacity: usize,
    tail: u32,
    head: u32,
    labels_used: usize,
}

impl Feed {
    /// Makes a new feed in a directory that exists, whether or not a pool has it yet. The name, of up to 64 bytes and with no
    /// slash, begins the file's name.
    pub fn open(directory: impl AsRef<Path>, name: &str) -> Result<Self, Error> {
        Self::open_with(directory, name, Options::default())
    }

    /// The same, with other settings.
    pub fn open_with(directory: impl AsRef<Path>, name: &str, options: Options) -> Result<Self, Error> {
        let capacity = options.ring_bytes;
        if !capacity.is_power_of_two() || !(1 << 12..=1 << 30).contains(&capacity) {
            return Err(Error::Invalid("ring_bytes must be a power of two from 4 KiB to 1 GiB"));
        }
        if name.len() > 64 || name.contains('/') {
            return Err(Error::Invalid("a feed's name has up to 64 bytes, and no slash"));
        }
        let directory = fs::canonicalize(directory)?;
        let number = FEEDS.fetch_add(1, Relaxed);
        let nanos = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let path = directory.join(format!("{name}-{}-{nanos}-{number}.feed", process::id()));
        let draft = path.with_extension("feed.new");
        let file = OpenOptions::new().read(true).write(true).create_new(true).mode(0o600).open(&draft)?;
        let made = Self::fill(&file, options).and_then(|map| fs::rename(&draft, &path).map(|()| map));
        if made.is_err() {
            let _ = fs::remove_file(&draft);
        }
        Ok(Self { map: made?, _locked: file, path, number, capacity, tail: 0, head: 0, labels_used: 0 })
    }

    fn fill(file: &File, options: Options) -> io::Result<Mapping> {
        shared::lock(file)?;
        file.set_permissions(Permissions::from_mode(options.mode))?;
        let map = Mapping::create(file, RING + options.ring_bytes + 8)?;
        map.word(0).store(MARK, Relaxed);
        map.word(CAPACITY).store(options.ring_bytes as u64, Relaxed);
        map.word(RING + options.ring_bytes).store(MARK, Relaxed);
        Ok(map)
    }

    /// Names a key by two labels of up to 256 bytes each. Keep the key: each call uses up room for labels.
    pub fn key(&mut self, feed: &str, symbol: &str) -> Result<Key, Error> {
        let bytes = 4 + feed.len() + symbol.len();
        if feed.len().max(symbol.len()) > MAX_LABEL || self.labels_used + bytes > LABEL_BYTES {
            return Err(Error::TooBig);
        }
        let lengths = [feed, symbol].map(|label| (label.len() as u16 + 1).to_le_bytes());
        let entry = [&lengths[0], &lengths[1], feed.as_bytes(), symbol.as_bytes()].concat();
        self.map.bytes_mut(LABELS + self.labels_used, bytes).copy_from_slice(&entry);
        let cell = (self.labels_used / CELL) as u32;
        self.labels_used += cells(bytes);
        Ok(Key { feed: self.number, cell })
    }

    /// Copies a frame in. It waits for room for as long as there is a pool.
    #[inline]
    pub fn submit(&mut self, key: Key, payload: &[u8]) -> Result<(), Error> {
        self.claim(key, payload.len()).map(|claim| claim.commit_bytes(payload))
    }

    /// Copies a frame in, or returns [`Error::Full`].
    #[inline]
    pub fn try_submit(&mut self, key: Key, payload: &[u8]) -> Result<(), Error> {
        self.try_claim(key, payload.len()).map(|claim| claim.commit_bytes(payload))
    }

    /// Sends a typed message. It waits for room for as long as there is a pool.
    pub fn send<M: Message>(&mut self, key: Key, message: &M) -> Result<(), Error> {
        self.claim(key, mem::size_of::<M>()).map(|claim| claim.commit_message(message))
    }

    /// Sends a typed message, or returns [`Error::Full`].
    pub fn try_send<M: Message>(&mut self, key: Key, message: &M) -> Result<(), Error> {
        self.try_claim(key, mem::size_of::<M>()).map(|claim| claim.commit_message(message))
    }

    /// Returns room for a frame in the ring. It waits for that for as long as there is a pool.
    #[inline]
    pub fn claim(&mut self, key: Key, length: usize) -> Result<Claim<'_>, Error> {
        let mut step = 0;
        while !self.make_room(key, length)? {
            self.wait(step)?;
            step += 1;
        }
        Ok(Claim { feed: self, key, flags: 0, length })
    }

    /// Returns room for a frame in the ring, or [`Error::Full`].
    #[inline]
    pub fn try_claim(&mut self, key: Key, length: usize) -> Result<Claim<'_>, Error> {
        if !self.make_room(key, length)? {
            return Err(Error::Full);
        }
        Ok(Claim { feed: self, key, flags: 0, length })
    }

    /// Waits until the pool has accepted every committed frame, for as long as there is a pool.
    pub fn flush(&mut self) -> Result<(), Error> {
        let mut step = 0;
        while !self.has_room(self.capacity) {
            let waited = self.wait(step);
            if waited.is_err() && !self.has_room(self.capacity) {
                return waited;
            }
            step += 1;
        }
        Ok(())
    }

    /// Succeeds if a pool has the directory, and has not refused the feed. It makes system calls.
    pub fn status(&self) -> Result<(), Error> {
        match fs::metadata(&self.path) {
            Ok(file) if file.len() == self.map.size() as u64 && !self.is_refused() => {}
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause.into()),
            _ => return Err(Error::Refused),
        }
        match File::open(self.path.with_file_name("owner")) {
            Ok(owner) if shared::is_locked(&owner)? => Ok(()),
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause.into()),
            _ => Err(Error::PoolGone),
        }
    }

    /// One step of a wait. It spins at first, and then sleeps for 50 microseconds, or for 1 ms once it has lasted.
    #[cold]
    fn wait(&self, step: u64) -> Result<(), Error> {
        if step < SPINS {
            hint::spin_loop();
            return Ok(());
        }
        thread::sleep(Duration::from_micros(if step < 2 * SPINS { 50 } else { 1000 }));
        self.status()
    }

    #[inline]
    fn is_refused(&self) -> bool {
        self.map.word(REFUSED).load(Relaxed) != 0
    }

    /// Returns whether a frame now fits at the tail.
    #[inline]
    fn make_room(&mut self, key: Key, length: usize) -> Result<bool, Error> {
        if length > self.capacity / 4 {
            return Err(Error::TooBig);
        }
        if key.feed != self.number {
            return Err(Error::Invalid("the key belongs to another feed"));
        }
        if self.is_refused() {
            return Err(Error::Refused);
        }
        let span = cells(CELL + length);
        let to_end = RING + self.capacity - self.tail_offset();
        let skipped = if span > to_end { to_end } else { 0 };
        let fits = self.has_room(skipped + span + CELL);
        if fits && skipped > 0 {
            self.publish(WRAP, 0, skipped);
        }
        Ok(fits)
    }

    #[inline]
    fn has_room(&mut self, bytes: usize) -> bool {
        let most_used = (self.capacity - bytes) as u32;
        if self.tail.wrapping_sub(self.head) > most_used {
            self.head = self.map.word(PROGRESS).load(Acquire) as u32;
        }
        self.tail.wrapping_sub(self.head) <= most_used
    }

    #[inline]
    fn tail_offset(&self) -> usize {
        RING + (self.tail as usize & (self.capacity - 1))
    }

    #[inline]
    fn publish(&mut self, kind: u64, length: usize, span: usize) {
        let word = (u64::from(self.tail) << 32) | (kind << 30) | length as u64;
        let offset = self.tail_offset();
        self.tail = self.tail.wrapping_add(span as u32);
        self.map.word(self.tail_offset()).store(0, Relaxed);
        self.map.word(offset).store(word, Release);
    }
}

impl Drop for Feed {
    /// A panic counts as the writer's death, so the pool reports it.
    fn drop(&mut self) {
        self.map.word(ENDED).store(u64::from(!thread::panicking()), Release);
    }
}

/// Room for one frame, as a slice that holds old bytes. Dropping it aborts the frame, of which the pool sees nothing.
#[derive(Debug)]
#[must_use = "a claim that is dropped sends nothing"]
pub struct Claim<'a> {
    feed: &'a mut Feed,
    key: Key,
    flags: i32,
    length: usize,
}

impl Claim<'_> {
    /// Sets the frame's flags, which are 0 otherwise.
    pub fn set_flags(&mut self, flags: i32) {
        self.flags = flags;
    }

    /// Shortens the frame. A greater length has no effect.
    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    /// Publishes the frame.
    #[inline]
    pub fn commit(self) {
        let key_and_flags = (u64::from(self.flags as u32) << 32) | u64::from(self.key.cell);
        self.feed.map.word(self.feed.tail_offset() + 8).store(key_and_flags, Relaxed);
        self.feed.publish(FRAME, self.length, cells(CELL + self.length));
    }

    #[inline]
    fn commit_bytes(mut self, payload: &[u8]) {
        self.copy_from_slice(payload);
        self.commit();
    }

    fn commit_message<M: Message>(mut self, message: &M) {
        self.fill(0);
        message.write(&mut self);
        self.set_flags(M::ID);
        self.commit();
    }
}

impl Deref for Claim<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.feed.map.bytes(self.feed.tail_offset() + CELL, self.length)
    }
}

impl DerefMut for Claim<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        self.feed.map.bytes_mut(self.feed.tail_offset() + CELL, self.length)
    }
}
